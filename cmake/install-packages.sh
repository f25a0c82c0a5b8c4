#!/usr/bin/env bash
# Installs the Debian packages that are missing, as root or through sudo.
# Usage: install-packages.sh build|asking [test] [lint] [bench]
set -euo pipefail

common="g++ cmake make ninja-build pkg-config libopenblas-dev liblapacke-dev
  libboost-program-options-dev libgtest-dev libicu-dev libstemmer-dev libserd-dev libsimdjson-dev
  libtomlplusplus-dev libbz2-dev liblzma-dev libzstd-dev libisal-dev libcsv-dev libfmt-dev
  libxxhash-dev nlohmann-json3-dev robin-map-dev libcpp-httplib-dev pybind11-dev python3-dev"
declare -A groups=(
  [build]="$common openmpi-bin libopenmpi-dev libpetsc-real-dev libslepc-real-dev
    libhdf5-openmpi-dev libeigen3-dev libhwy-dev wordnet-base"
  [asking]="$common libhdf5-dev"
  [test]="python3-pytest python3-numpy python3-scipy python3-h5py python3-sklearn python3-gensim
    serdi zstd chromium fonts-dejavu-core dpkg-dev file git iproute2 slurmctld slurmd
    slurm-client munge python3-pandas python3-mpi4py python3-selenium chromium-driver"
  [lint]="clang-format clang-tidy shellcheck mypy"
  [bench]="dict-gcide time"
)

missing=()
for group in "$@"; do
  for package in ${groups[$group]}; do
    status=$(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null || true)
    [[ $status == installed ]] || missing+=("$package")
  done
done
((${#missing[@]} > 0)) || exit 0

as_root=()
((EUID == 0)) || as_root=(sudo)
"${as_root[@]}" apt-get update
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
  apt-get install -y --no-install-recommends "${missing[@]}"
