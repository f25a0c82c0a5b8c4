#pragma once

#include <Eigen/Core>

#include "parallel/comm.hpp"

/// Small matrices that every rank holds whole.
namespace blendspace::linalg {

using Dense = Eigen::MatrixXd;
using DenseVector = Eigen::VectorXd;

struct Eigenpairs {
  /// Descending.
  DenseVector values;
  Dense vectors;
};

/// Collective. Reads the upper triangle. Every rank gets the same bits.
Eigenpairs symmetric_eigenpairs(parallel::Comm comm, Dense matrix);

/// Collective.
inline void sum_in_place(parallel::Comm comm, Dense& matrix) {
  comm.reduce_in_place(std::span(matrix.data(), matrix.size()));
}

}  // namespace blendspace::linalg
