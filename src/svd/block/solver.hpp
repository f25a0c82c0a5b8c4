#pragma once

#include <functional>

#include "parallel/arrays.hpp"
#include "svd/block/twins.hpp"
#include "svd/spectrum.hpp"

namespace blendspace::svd {

inline constexpr Index default_iterations = 10'000;

/// Whether the lines are partitioned anew for the solve (partitioning.hpp).
enum class Partitioning { where_it_pays, never, always };

struct BlockRequest {
  Index rank = 1;
  double tolerance = 1e-4;
  /// Steps of the block iteration, those before a checkpoint included.
  Index max_iterations = default_iterations;
  std::uint64_t seed = 0;
  /// float64 throughout, for about twice the time and memory.
  bool precise = false;
  /// Whether the vectors will be rounded to float32, so that residuals must hold for that.
  bool stores_float32 = false;
  Partitioning partitioning = Partitioning::where_it_pays;
  /// Whether to end after the first few steps, with rough values and perhaps no vectors.
  bool only_surveys = false;
  bool merges_twins = true;
  /// Vectors near those that are wanted, or null.
  const Panels<float>* start = nullptr;
  /// Whether their span may hold the answer already, so that projecting onto it is tried alone.
  bool start_is_enough = false;
  /// Another solver's float64 result, to be searched for values that it missed; or null.
  const Spectrum* known = nullptr;
  parallel::Checkpoints* checkpoints = nullptr;
  /// Told the singular values and relative residuals so far, and how many have converged.
  std::function<void(Index iteration, std::span<const double> values,
                     std::span<const double> residuals, Index converged)>
      monitor;
};

/// Collective. The largest singular values and their vectors over the coordinates, by block Lanczos
/// on a Chebyshev polynomial of the Gram operator. docs/solver.md describes the method.
Spectrum solve_block(const linalg::TallMatrix& matrix, const BlockRequest& request);

/// Two solves that need no iteration, in float64.

/// Collective. For so few classes of twins that every rank can hold the Gram matrix.
Spectrum solve_whole(const std::shared_ptr<const Twins>& classes, Index rank);

/// Collective. The best triplets whose short vectors lie in the span of `vectors`, which need not
/// be independent. With an old factor and the changed cells as the span, this is Brand's update.
Spectrum solve_in_span(const linalg::TallMatrix& matrix, const Panels<float>& vectors, Index rank);

/// Local. The most panels that the basis has, for `rank` values of `coordinates`.
Index basis_panels(Index rank, Index coordinates);

/// Local. Whether the saved state is that of a float64 solve.
bool saved_is_precise(const parallel::ArraySource& saved);

/// Local. The number of classes in the saved solve, if that merged twins.
std::optional<Index> saved_classes(const parallel::ArraySource& saved);

}  // namespace blendspace::svd
