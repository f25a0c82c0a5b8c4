#!/usr/bin/env bash
# Installs what is missing, builds, and runs every test. Arguments go to ctest: `-L unit` runs the unit
# tests alone.
set -euo pipefail
cd "$(dirname "$0")/.."
cmake/install-packages.sh build python test
# As in jobs/demo.sh, so that nothing is compiled again after it.
cmake -B build -DBLENDSPACE_TESTS=ON
cmake --build build -j "$(nproc)"
ctest --test-dir build --output-on-failure -j 2 "$@"
