#pragma once

#include "svd/svd.hpp"

namespace blendspace::svd {

/// Some columns of a tall matrix: this rank's rows, row-major.
struct Panel {
  std::size_t width;
  Buffer<float> values;
};

/// P diag(scales) Qᵀ, where P and Q are panels side by side.
struct LowRank {
  parallel::Comm comm;
  std::vector<Panel> left;
  std::vector<Panel> right;
  std::vector<double> scales;
};

/// Collective. The top triplets, from the two small Gram matrices. The vectors are produced from
/// `matrix`, which must outlive the result.
Svd svd_of(const LowRank& matrix, Index rank);

}  // namespace blendspace::svd
