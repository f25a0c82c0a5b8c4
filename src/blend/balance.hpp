#pragma once

#include <vector>
#include "blend/blend.hpp"
#include "recipe/recipe.hpp"

namespace blendspace::blend {

/// How many singular values of each source are compared with the blend's.
inline constexpr Index veering_values = 10;

/// What brings blocks of any size to one scale, so that the user's weights mean the same for all.
struct BlockBalance {
  /// For each block, before the user's weights.
  std::vector<double> weights;
  /// The largest singular values of each source by itself, at a user's weight of 1. Blends only.
  /// Those that the weights did not need stay empty until `union_spectrum`.
  std::vector<std::vector<double>> own_spectra;
};

/// Collective. Leaves the blocks' own weights undefined until `apply_weights`.
BlockBalance balance_blocks(Blend& blend, const recipe::Recipe& recipe);

/// Local. Gives each block its balance times the recipe's weight for it, and describes the result.
void apply_weights(Blend& blend, const recipe::Recipe& recipe, const BlockBalance& found,
                   model::Description& description);

/// Collective. The largest values that the blend would have if its sources did not interact. The
/// first call takes a short solve for each source, so it is best made while the disk is busy.
std::vector<double> union_spectrum(Blend& blend, const recipe::Recipe& recipe, BlockBalance& found);

}  // namespace blendspace::blend
