#pragma once

#include "blend/blend.hpp"
#include "recipe/recipe.hpp"

namespace blendspace::blend {

/// Collective. Turns each bridge's links into a block of the recipe's layout. Neighbour blocks must
/// be there already, and no block normalised.
///
/// @throws InputError if a bridge's labels match nothing.
void lay_bridges(Blend& blend, const recipe::Recipe& recipe, model::Description& description);

}  // namespace blendspace::blend
