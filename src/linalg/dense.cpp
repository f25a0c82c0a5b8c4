#include "linalg/dense.hpp"

#include <lapacke.h>

#include "core/error.hpp"

namespace blendspace::linalg {

Eigenpairs symmetric_eigenpairs(parallel::Comm comm, Dense matrix) {
  const auto size = static_cast<int>(matrix.rows());
  Column values(size);
  comm.agree([&] {
    if (!comm.is_root() ||
        LAPACKE_dsyevd(LAPACK_COL_MAJOR, 'V', 'U', size, matrix.data(), size, values.data()) == 0)
      return;
    fail(
        "the solve met numbers that are not finite; scale the weights, or choose --solver "
        "trlanczos");
  });
  MPI_Bcast(values.data(), size, MPI_DOUBLE, 0, comm.get());
  MPI_Bcast(matrix.data(), static_cast<int>(matrix.size()), MPI_DOUBLE, 0, comm.get());
  return {values.reverse(), matrix.rowwise().reverse()};
}

}  // namespace blendspace::linalg
