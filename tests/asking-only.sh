#!/usr/bin/env bash
# Builds the half that only asks, shows that it needs no MPI, and runs its tests of questions under
# ThreadSanitizer.
set -euo pipefail
cd "$(dirname "$0")/.."
cmake/install-packages.sh asking
cmake --preset threads
cmake --build build-threads -j "$(nproc)" --target program library query_test

if ldd build-threads/blendspace build-threads/src/api/libblendspace.so | grep -iE 'mpi|petsc|slepc'; then
  echo "the half that only asks links the libraries above" >&2
  exit 1
fi
# The sanitizer needs fixed addresses, which kernels randomise by default, and cannot see
# into the threads of OpenBLAS.
sanitized=(env OPENBLAS_NUM_THREADS=1 TSAN_OPTIONS=halt_on_error=1)
if setarch -R true 2>/dev/null; then sanitized+=(setarch -R); fi
"${sanitized[@]}" build-threads/blendspace similar tests/fixtures/format-2/svd.h5 dog | grep cat
timeout 600 "${sanitized[@]}" build-threads/tests/query/query_test
