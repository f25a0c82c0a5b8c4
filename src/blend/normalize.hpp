#pragma once

#include "blend/blend.hpp"
#include "recipe/recipe.hpp"

namespace blendspace::blend {

/// Collective. Sets the block's scales and transform; its raw values stay.
/// @throws InputError if a value does not fit the scheme, or a sum has overflowed.
void normalize(const Blend& blend, Block& block, recipe::Normalize scheme);

/// Local. Calls `visit(row, value)` for the cells of column j, normalised but without the weight.
template <class Visit>
void for_each_normalized(const Block& block, std::size_t j, Visit&& visit) {
  const double scale = block.column_scales[j];
  for (std::size_t i = block.starts[j]; i < block.starts[j + 1]; ++i) {
    const LocalIndex row = block.rows[i];
    visit(row,
          transformed(block.summary.transform, block.values[i]) * block.row_scales[row] * scale);
  }
}

}  // namespace blendspace::blend
