#pragma once

#include "model/model.hpp"
#include "query/vector.hpp"

#include <vector>

namespace blendspace::query {

/// What the concepts across a shared bridge gain on their cosine with `item`, by having neighbours
/// that are linked to its own. The axes find the right region, and this picks within it. Empty for
/// any other layout, and for a slim copy.
std::vector<Scored> linked_neighbours(const model::Model& model, Item item);

}  // namespace blendspace::query
