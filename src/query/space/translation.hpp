#pragma once

#include <vector>

#include "graph/links.hpp"
#include "model/model.hpp"
#include "query/vector.hpp"

namespace blendspace::query {

/// What the concepts across a shared bridge gain on their cosine with `item`, by having neighbours
/// that are linked to its own. The axes find the right region, and this picks within it. Empty for
/// any other layout, and for a slim copy.
std::vector<Scored> linked_neighbours(const model::StoredModel& model, Item item);

/// Those gains, changed so that translations come before their neighbours. What the bridge links to
/// `item` comes first. Where links are one to one, what it links to another concept comes last.
std::vector<Scored> translation_gains(const model::StoredModel& model, const graph::Links& links,
                                      Item item, int to_source);

}  // namespace blendspace::query
