#pragma once

#include "linalg/tall_matrix.hpp"
#include "svd/spectrum.hpp"

/// Solves that need no iteration, in float64.
namespace blendspace::svd {

/// Collective. For so few coordinates that every rank can hold the Gram matrix.
Spectrum solve_whole(const linalg::TallMatrix& matrix, Index rank);

/// Collective. The best triplets whose short vectors lie in the span of `vectors`, which need not
/// be independent. With an old factor and the changed cells as the span, this is Brand's update.
Spectrum solve_in_span(const linalg::TallMatrix& matrix, const Panels<float>& vectors, Index rank);

}  // namespace blendspace::svd
