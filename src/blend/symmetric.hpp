#pragma once

#include <vector>

#include "blend/blend.hpp"

namespace blendspace::blend {

/// Local. Makes each assertion and denial of the marked relations hold both ways. Where a pair has
/// both directions already, the stronger one counts.
///
/// A concept's two features of a relation are columns on one rank, so nothing is sent.
void add_mirrors(const Blend& blend, const std::vector<bool>& is_symmetric, Block& block);

}  // namespace blendspace::blend
