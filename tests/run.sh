#!/usr/bin/env bash
# Installs what is missing, builds, and runs every test. Arguments go to ctest.
set -euo pipefail
cd "$(dirname "$0")/.."
cmake/install-packages.sh build test
cmake -B build -DBLENDSPACE_WERROR=ON -DBLENDSPACE_TESTS=ON
cmake --build build -j "$(nproc)"
ctest --test-dir build --output-on-failure -j 2 "$@"
