#!/usr/bin/env bash
# Installs what is missing and builds Blendspace. Then it blends WordNet with a small sample and asks
# that, and ends by completing and auditing the sample.
set -euo pipefail
cd "$(dirname "$0")/.."
cmake/install-packages.sh build python
cmake -B build
cmake --build build --target program python_package -j "$(nproc)"

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
sample=jobs/samples/everyday.tsv
mpirun --oversubscribe -n 2 build/blendspace build sample=$sample \
  wn=/usr/share/wordnet --labels fold -k 100 -o build/demo.h5

ask() {
  printf '\n$ blendspace %s\n' "$*"
  build/blendspace "$@"
}
ask similar build/demo.h5 dog --top 5
ask related build/demo.h5 kitchen --top 5
ask similar build/demo.h5 violins --top 5
ask report build/demo.h5 -o build/demo.html

# Some facts were left out of the sample at random, and three were made up.
ask build $sample -k 20 --learn -o build/sample.h5 --quiet
ask predict build/sample.h5 finch _ _ --new --explain --top 1
ask complete build/sample.h5 --top 10 --quiet
ask audit build/sample.h5 --top 3 --quiet
