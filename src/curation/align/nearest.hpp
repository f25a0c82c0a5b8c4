#pragma once

#include <functional>
#include <vector>

#include "curation/align/side.hpp"

namespace blendspace::curation {

using VectorOf = std::function<query::Vector(const Side&, Index place)>;

/// Local. For each owned left concept, the `count` right concepts whose vectors have the
/// largest positive products with its own, best first, among those that `is_free`. Exact: the time
/// is that of all pairs, but the memory only that of the owned concepts.
std::vector<std::vector<Scored>> nearest_across(const Side& left, const Side& right,
                                                const VectorOf& vector_of, Index count,
                                                const std::function<bool(Index)>& is_free);

}  // namespace blendspace::curation
