#pragma once

#include "blend/blend.hpp"

namespace blendspace::blend {

/// Local. One column for each concept of a block of assertions: for each neighbour, the summed
/// weight of the assertions between the two, and for the concept itself the 2-norm of those.
Block neighbour_block(const Blend& blend, const Block& assertions);

}  // namespace blendspace::blend
