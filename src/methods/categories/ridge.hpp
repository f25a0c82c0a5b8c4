#pragma once

#include "svd/block/gram.hpp"

namespace blendspace::methods {

/// Collective. Solves (BᵀB + `penalty`) x = `right` for each lane by conjugate gradients, to a
/// relative residual of `tolerance`. The panels are in the order of `gram`.
/// @throws NotConverged
linalg::Panel<float> solve_ridge(svd::Gram<float>& gram, double penalty, linalg::Panel<float> right,
                                 double tolerance);

}  // namespace blendspace::methods
