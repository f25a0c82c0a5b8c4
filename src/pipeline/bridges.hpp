#pragma once

#include "pipeline/prepared.hpp"

namespace blendspace::pipeline {

/// Collective. Turns each bridge's links into a block of the recipe's layout. Neighbour blocks must
/// be there already, and no block normalised.
///
/// @throws InputError if a bridge's labels match nothing.
void lay_bridges(Prepared& prepared);

}  // namespace blendspace::pipeline
