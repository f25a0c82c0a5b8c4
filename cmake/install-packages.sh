#!/usr/bin/env bash
# Installs the Debian packages that are missing, as root or through sudo.
# Usage: install-packages.sh build|asking [python] [test] [lint] [arm] [bench]
set -euo pipefail

common="g++ cmake make ninja-build pkg-config libopenblas-dev liblapacke-dev
  libboost-program-options-dev libgtest-dev libicu-dev libstemmer-dev libserd-dev libsimdjson-dev
  libraptor2-dev libxml2-dev
  libtomlplusplus-dev libbz2-dev liblzma-dev libzstd-dev libisal-dev libcsv-dev libfmt-dev
  libxxhash-dev nlohmann-json3-dev robin-map-dev libcpp-httplib-dev pybind11-dev python3-dev"
declare -A groups=(
  [build]="$common openmpi-bin libopenmpi-dev libpetsc-real-dev libslepc-real-dev
    libhdf5-openmpi-dev libeigen3-dev libhwy-dev libfaiss-dev wordnet-base"
  [asking]="$common libhdf5-dev"
  [python]="python3-numpy python3-scipy python3-pandas"
  [test]="python3-pytest python3-h5py python3-sklearn curl
    serdi zstd chromium fonts-dejavu-core dpkg-dev file git iproute2 slurmctld slurmd
    slurm-client munge python3-mpi4py python3-selenium chromium-driver python3-rdflib python3-yaml"
  [lint]="clang-format clang-tidy shellcheck mypy"
  [arm]="g++-aarch64-linux-gnu qemu-user googletest"
  [bench]="dict-gcide time python3-snowballstemmer"
)

# Debian 13 has no gensim, so there the tests and benchmarks that need it are left out.
has_gensim() { [[ $(cut -d. -f1 /etc/debian_version) == 12 ]]; }
if has_gensim; then groups[bench]+=" python3-gensim"; fi

missing=()
for group in "$@"; do
  for package in ${groups[$group]}; do
    status=$(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null || true)
    [[ $status == installed ]] || missing+=("$package")
  done
done
as_root=()
((EUID == 0)) || as_root=(sudo)
if ((${#missing[@]} > 0)); then
  if ((EUID != 0)) && ! sudo true; then
    echo "these Debian packages are missing; have an administrator install them: ${missing[*]}" >&2
    exit 1
  fi
  "${as_root[@]}" apt-get update
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y --no-install-recommends "${missing[@]}"
fi

# The tests load exports into gensim. Installing it would bring in the SDKs of two clouds, which it can
# do without, so it is only unpacked.
unpacked=$(dirname "$0")/../build-gensim
if [[ " $* " == *" test "* && ! -d $unpacked/usr ]] && has_gensim; then
  mkdir -p "$unpacked" && cd "$unpacked"
  download=(apt-get download -q -o APT::Sandbox::User="$(id -un)" python3-gensim python3-smart-open)
  "${download[@]}" || { "${as_root[@]}" apt-get update && "${download[@]}"; }
  for package in *.deb; do dpkg-deb --extract "$package" partial; done
  mv partial/usr usr
fi
