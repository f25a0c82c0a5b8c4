#!/usr/bin/env bash
# Installs the last commit with pip from a git URL, as if PETSc were missing, and asks a model.
set -euo pipefail
cd "$(dirname "$0")/.."
cmake/install-packages.sh asking
prefix=$PWD/build-pip
[[ -x $prefix/bin/pip ]] ||
  micromamba create -y -q -p "$prefix" --override-channels -c conda-forge \
    python=3.11 pip scikit-build-core pybind11 numpy pandas scipy h5py

# What is tested is the packaging, so the compiler need not optimise.
"$prefix/bin/pip" install --no-build-isolation --no-index --no-deps --force-reinstall --verbose \
  -C cmake.define.SLEPC_MODULE=missing -C cmake.build-type=None -C cmake.define.CMAKE_CXX_FLAGS=-O0 \
  "git+file://$PWD" >"$prefix/install.log" 2>&1 || {
  tail -n 60 "$prefix/install.log" >&2
  exit 1
}
grep 'only the half of Blendspace that asks' "$prefix/install.log"

"$prefix/bin/blendspace" similar tests/fixtures/format-2/svd.h5 dog | grep cat
"$prefix/bin/python" -I - <<'PYTHON'
import blendspace

assert "cat" in blendspace.open("tests/fixtures/format-2/svd.h5").similar("dog").label.tolist()
assert not blendspace.can_build
for call in (lambda: blendspace.build("a.tsv", "m.h5"), lambda: blendspace.svd([[1, 2], [3, 4]], 1)):
    try:
        call()
    except blendspace.UsageError as error:
        assert "PETSc" in str(error)
    else:
        raise AssertionError("it built without PETSc")
PYTHON

# The environment has its own OpenBLAS and HDF5, and the package was built with the system's. All must work
# in one process, whichever is imported first.
for first in blendspace numpy scipy.linalg h5py; do
  "$prefix/bin/python" -I - <<PYTHON
import $first
import blendspace, h5py, numpy, scipy.linalg

path = "tests/fixtures/format-2/svd.h5"
with h5py.File(path) as file:
    assert len(file.keys()) > 0
assert "cat" in blendspace.open(path).similar("dog").label.tolist()
ones = numpy.ones((300, 300))
assert numpy.isclose(scipy.linalg.svdvals(ones @ ones)[0], 300**2)
PYTHON
done
