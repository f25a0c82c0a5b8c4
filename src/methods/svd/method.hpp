#pragma once

#include "methods/method.hpp"

namespace blendspace::methods {

/// Collective. A blend of the sources' top k terms, with their singular values made equal.
Factorization run_shaped(const Job& job);

/// Local. What the recipe and the job ask of the solver.
svd::SvdRequest svd_request(const recipe::Recipe& recipe);
svd::SvdRequest svd_request(const Job& job);

/// Collective. Writes the values, residuals and factors, and notes how the solve went.
Factorization write_svd(const Job& job, const svd::Svd& svd);

/// Collective. The vectors in float32, under an even split.
svd::RowVectors in_memory(parallel::Comm comm, const svd::SingularVectors& vectors, Index width);

struct Shares {
  /// [blocks, k]: uᵀ(w X)v / σ for each block w X. Each axis's shares add up to 1.
  std::vector<double> of_axes;
  /// ⟨w X, A − U Σ Vᵀ⟩ for each block. They add up to ‖A − U Σ Vᵀ‖², and for a block that has its
  /// columns to itself it is the squared error in those columns.
  std::vector<double> losses;
};

/// Collective. Needs U alone, since σ v = Aᵀu. Cost: about one product with U.
Shares block_shares(const blend::Blend& blend, const blend::Axes& axes,
                    const Factorization& factors);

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
