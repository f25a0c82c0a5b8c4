#pragma once

#include "core/random.hpp"
#include "linalg/column_matrix.hpp"
#include "linalg/dense.hpp"

namespace blendspace {

/// This rank's columns of a matrix that every rank has.
inline linalg::ColumnMatrix distributed(const linalg::Dense& dense,
                                        parallel::Comm comm = parallel::Comm::world()) {
  linalg::ColumnMatrix matrix{comm, parallel::Partition::even(comm, dense.rows()),
                              parallel::Partition::even(comm, dense.cols())};
  for (Index i = 0; i < dense.rows(); ++i) matrix.touched_rows.push_back(i);
  for (Index j = matrix.columns.begin(); j < matrix.columns.end(); ++j) {
    for (LocalIndex i = 0; i < dense.rows(); ++i) {
      if (dense(i, j) == 0) continue;
      matrix.cell_rows.push_back(i);
      matrix.values.push_back(dense(i, j));
    }
    matrix.starts.push_back(matrix.values.size());
  }
  return matrix;
}

inline linalg::Dense random_matrix(Random& random, Index rows, Index columns, double density = 1) {
  return linalg::Dense::NullaryExpr(
      rows, columns, [&] { return random.uniform() < density ? random.uniform() - 0.4 : 0; });
}

}  // namespace blendspace
