#pragma once

#include "blend/blend.hpp"

namespace blendspace::blend {

/// Collective. The same blocks, with those for which `turned` is set transposed: their rows become
/// concept columns, and their columns become rows under their labels. Scales are dropped.
///
/// Cost: as much as assembling the blend did.
Blend transpose_blocks(Blend blend, const std::vector<bool>& turned);

}  // namespace blendspace::blend
