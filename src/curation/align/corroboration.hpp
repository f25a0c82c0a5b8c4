#pragma once

#include <span>
#include <vector>

#include "curation/align/seed_links.hpp"

namespace blendspace::curation {

/// Collective. Whether concepts that are matched by their names alone have matching neighbours
/// clearly more often than chance would have it. If not, the names may be mere ids. `by_name` has,
/// for each owned left concept, the right ones with the likest names, best first.
bool neighbours_bear_out_names(parallel::Comm comm, const AlignedSource& left,
                               const AlignedSource& right, const SeedLinks& seeds,
                               std::span<const std::vector<Scored>> by_name);

}  // namespace blendspace::curation
