#pragma once

#include "linalg/tall_matrix.hpp"
#include "svd/spectrum.hpp"

namespace blendspace::svd {

/// Collective. Damps the rounding error in nearly exact short vectors, by one power step. The error
/// is spread over all eigenvectors, most of which have values far below the wanted ones.
/// The lanes keep their places, and the largest values must come first.
void polish(const linalg::TallMatrix& matrix, Panels<float>& vectors);

}  // namespace blendspace::svd
