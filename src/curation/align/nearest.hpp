#pragma once

#include <functional>
#include <vector>

#include "curation/align/source.hpp"

namespace blendspace::curation {

/// Pairs are scored by the product of their vectors, plus any gain. A left concept's gains ascend
/// by right place.
struct PairScore {
  std::function<query::Vector(const AlignedSource&, Index place)> vector_of;
  std::function<std::vector<Scored>(Index left_place)> gains_of = [](Index /*place*/) {
    return std::vector<Scored>();
  };
};

/// Local. For each owned left concept, the `count` right concepts that are likest, best first,
/// among those that `is_free`. Exact: the time is that of all pairs, but the memory only that of
/// the owned concepts.
std::vector<std::vector<Scored>> nearest_across(const AlignedSource& left,
                                                const AlignedSource& right,
                                                const PairScore& likeness, Index count,
                                                const std::function<bool(Index)>& is_free);

}  // namespace blendspace::curation
