#include "linalg/dense.hpp"

#include <lapacke.h>

#include <Eigen/Eigenvalues>

#include "core/error.hpp"

namespace blendspace::linalg {
namespace {

/// Eigen runs the same instructions on every processor, so ranks that solve alike need not talk.
/// Past this size LAPACK is much faster, but may choose other signs on another processor.
constexpr int largest_for_every_rank = 16;

[[noreturn]] void fail_not_finite() {
  fail(
      "the solve met numbers that are not finite; scale the weights, or choose --solver "
      "trlanczos");
}

}  // namespace

Eigenpairs symmetric_eigenpairs(parallel::Comm comm, Dense matrix) {
  const auto size = static_cast<int>(matrix.rows());
  if (size <= largest_for_every_rank) {
    const Eigen::SelfAdjointEigenSolver<Dense> solver(Dense(matrix.transpose()));
    if (solver.info() != Eigen::Success || !solver.eigenvalues().allFinite()) fail_not_finite();
    return {solver.eigenvalues().reverse(), solver.eigenvectors().rowwise().reverse()};
  }
  DenseVector values(size);
  comm.agree([&] {
    if (comm.is_root() &&
        LAPACKE_dsyevd(LAPACK_COL_MAJOR, 'V', 'U', size, matrix.data(), size, values.data()) != 0)
      fail_not_finite();
  });
  MPI_Bcast(values.data(), size, MPI_DOUBLE, 0, comm.get());
  MPI_Bcast(matrix.data(), static_cast<int>(matrix.size()), MPI_DOUBLE, 0, comm.get());
  return {values.reverse(), matrix.rowwise().reverse()};
}

}  // namespace blendspace::linalg
