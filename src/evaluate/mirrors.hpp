#pragma once

#include <span>

#include "evaluate/triples.hpp"

namespace blendspace::evaluate {

/// How many of the true triples can be read off the model backwards: it asserts their mirror, which
/// has the same relation and the ends swapped, or the same under an inverse relation. Which
/// relations are inverses shows in how often they come together so.
Index count_mirrored(const query::Session& session, std::span<const FoundTriple> test);

}  // namespace blendspace::evaluate
