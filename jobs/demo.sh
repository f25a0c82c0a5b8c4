#!/usr/bin/env bash
# Installs what is missing, builds Blendspace, blends WordNet with a small sample, and asks it.
set -euo pipefail
cd "$(dirname "$0")/.."
cmake/install-packages.sh build
cmake -B build
cmake --build build --target program -j "$(nproc)"

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
mpirun --oversubscribe -n 2 build/blendspace build sample=jobs/samples/common-sense.tsv \
  wn=/usr/share/wordnet --labels fold -k 100 -o build/demo.h5

ask() {
  printf '\n$ blendspace %s\n' "$*"
  build/blendspace "$@"
}
ask similar build/demo.h5 dog --top 5
ask related build/demo.h5 kitchen --top 5
ask predict build/demo.h5 finch CapableOf _ --new --explain --top 2
ask report build/demo.h5 -o build/demo.html
