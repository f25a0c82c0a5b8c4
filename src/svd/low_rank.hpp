#pragma once

#include "svd/svd.hpp"

namespace blendspace::svd {

/// P diag(scales) Qᵀ, where P and Q are each some sets of vectors side by side.
struct LowRank {
  parallel::Comm comm;
  std::vector<RowVectors> left;
  std::vector<RowVectors> right;
  std::vector<double> scales;
};

/// Collective. The top triplets, from the two small Gram matrices. The vectors are produced from
/// `matrix`, which must outlive the result.
Svd svd_of(const LowRank& matrix, Index rank);

}  // namespace blendspace::svd
