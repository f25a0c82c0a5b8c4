#pragma once

#include "learning/assertions.hpp"

namespace blendspace::learning {

/// Collective. Adds the links that labels and bridges imply: from a phrase to its words, from a
/// concept to the commonest one that has the same stems, and across each bridge. Rules find out
/// for themselves what these are worth.
void add_derived_links(const Base& base, WeightedTriples& assertions);

}  // namespace blendspace::learning
