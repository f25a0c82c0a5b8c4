#!/usr/bin/env bash
# Tests Parquet and Arrow columns, for which Debian 12 has no pyarrow. It runs the package of build/ in
# an environment from conda-forge, and so tries it with a recent pandas and scikit-learn too.
set -euo pipefail
cd "$(dirname "$0")/.."
prefix=$PWD/build-arrow
version=$(/usr/bin/python3 -c 'import sys; print("%d.%d" % sys.version_info[:2])')
[[ -x $prefix/bin/pytest ]] ||
  micromamba create -y -q -p "$prefix" --override-channels -c conda-forge \
    "python=$version" pandas pyarrow scipy scikit-learn h5py pytest

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
# Without these, the tests would be skipped.
PYTHONPATH=build/python "$prefix/bin/python" -B -c 'import blendspace, pyarrow'
"$prefix/bin/python" -B -m pytest -q -rs -p no:cacheprovider tests/e2e/test_{frames,estimators}.py "$@"
