#pragma once

#include "methods/method.hpp"

namespace blendspace::methods {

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

}  // namespace blendspace::methods
