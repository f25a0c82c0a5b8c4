#!/usr/bin/env bash
# Installs from conda-forge with MPICH, as a user without root would, and runs the factoring tests on
# that program. It takes a quarter of an hour, so .ci/run leaves it out.
# Usage: conda-install.sh SOURCES [PREFIX], where SOURCES is as cmake/install-from-conda.sh takes it.
set -euo pipefail
sources=$(realpath "${1:?give the folder with the sources of serd, libcsv and snowball}")
cd "$(dirname "$0")/.."
prefix=${2:-$PWD/build-conda}
cmake/install-from-conda.sh "$prefix" "$sources" mpich

"$prefix/bin/python" -I -c '
import blendspace, numpy
assert numpy.allclose(blendspace.svd(numpy.diag([3.0, 2, 1]), 2)[1], [3, 2])'
BLENDSPACE_BUILD=$prefix/bin BLENDSPACE_MPIRUN=$prefix/bin/mpiexec \
  /usr/bin/python3 -B -m pytest -q -p no:cacheprovider tests/e2e/test_{factoring,blending}.py
