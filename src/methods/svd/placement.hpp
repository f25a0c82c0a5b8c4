#pragma once

#include "methods/method.hpp"

namespace blendspace::methods {

/// What a model that was placed, and not solved, gives as its solver.
inline constexpr const char* placed_solver = "placed";

/// An earlier model's axes, seen from the rows and columns of a new matrix.
struct OldSpace {
  const std::vector<double>& values;
  /// Its U under an even split of the new rows, with zeros for those that it lacks.
  const svd::RowVectors& rows;
  /// For each of those, 1 if it is new or one of its cells has changed.
  Buffer<std::uint8_t> row_changes;
  /// For each of this rank's columns, its row of the old V or -1, ascending otherwise.
  Buffer<Index> old_columns;
  Buffer<std::uint8_t> column_changes;
  /// Has the old V, unless no column has a row of it.
  const parallel::ArraySource& model;
};

/// Collective. Writes factors without solving. What has changed is projected onto the old axes, and
/// every other vector and the singular values stay as they are. The residuals are the true ones.
///
/// Cost: two passes over the cells and the old V, which is never in memory whole.
Factorization place_in_old_space(const Job& job, const OldSpace& old);

}  // namespace blendspace::methods
