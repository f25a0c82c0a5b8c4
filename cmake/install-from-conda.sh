#!/usr/bin/env bash
# Installs the program and the Python package without root, with conda-forge's compilers and libraries.
# Usage: install-from-conda.sh PREFIX SOURCES [openmpi|mpich]
# SOURCES has the unpacked sources of what conda-forge lacks: serd 0.30, libcsv 3.0 and snowball 2.2.
set -euo pipefail
prefix=$(realpath -m "${1:?give the prefix to install to}")
sources=$(realpath "${2:?give the folder with the sources of serd, libcsv and snowball}")
mpi=${3:-openmpi}
project=$(realpath "$(dirname "$0")/..")

if [[ ${CONDA_PREFIX:-} != "$prefix" ]]; then
  [[ -d $prefix/conda-meta ]] ||
    micromamba create -y -q -p "$prefix" --override-channels -c conda-forge \
      c-compiler cxx-compiler cmake ninja make perl pkg-config "$mpi" 'slepc=*=real*' "hdf5=*=mpi_$mpi*" \
      openblas libboost-devel 'eigen=3.4' fmt nlohmann_json icu simdjson tomlplusplus tsl_robin_map libhwy libfaiss \
      xxhash isa-l bzip2 liblzma-devel zstd zlib cpp-httplib \
      python pip scikit-build-core pybind11 numpy pandas scipy
  micromamba install -y -q -p "$prefix" --override-channels -c conda-forge raptor2 libxml2-devel ||
    echo "going on without Raptor, so RDF/XML will have to be converted before it is read" >&2
  exec micromamba run -p "$prefix" "$project/cmake/install-from-conda.sh" "$prefix" "$sources" "$mpi"
fi

export CC=${CC:-$prefix/bin/cc} CXX=${CXX:-$prefix/bin/c++}

source_of() {
  find "$sources" -mindepth 1 -maxdepth 1 -type d -name "$1*" | grep -m 1 . ||
    { echo "there is no folder $1* in $sources; unpack its source there" >&2 && return 1; }
}
serd=$(source_of serd) csv=$(source_of libcsv) snowball=$(source_of snowball)
mapfile -t serd_files < <(find "$serd/src" -name '*.c' ! -name serdi.c)
"$CC" -O2 -fPIC -shared -I"$serd/include" "${serd_files[@]}" -lm -o "$prefix/lib/libserd-0.so"
install -D -m 644 "$serd/include/serd/serd.h" "$prefix/include/serd/serd.h"
printf 'Name: serd\nDescription: RDF syntax\nVersion: 0.30\nCflags: -I%s/include\nLibs: -L%s/lib -lserd-0\n' \
  "$prefix" "$prefix" >"$prefix/lib/pkgconfig/serd-0.pc"
"$CC" -O2 -fPIC -shared "$csv/libcsv.c" -o "$prefix/lib/libcsv.so"
install -m 644 "$csv/csv.h" "$prefix/include"
make -s -C "$snowball" CC="$CC" CFLAGS="-O2 -fPIC" libstemmer.a
install -m 644 "$snowball/libstemmer.a" "$prefix/lib"
install -m 644 "$snowball/include/libstemmer.h" "$prefix/include"

PKG_CONFIG_PATH=$prefix/lib/pkgconfig:$prefix/share/pkgconfig \
  pip install --no-build-isolation --no-index --no-deps --force-reinstall "$project"
