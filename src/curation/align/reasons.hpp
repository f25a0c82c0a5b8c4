#pragma once

#include <array>
#include <vector>

#include "curation/align/matcher.hpp"

namespace blendspace::curation {

/// What neighbours, relations, embeddings, names and text each add to a match's log-odds.
using MatchParts = std::array<float, 5>;

MatchParts parts_of(const MatchFeatures& features, const MatchWeights& weights);

/// Those parts in words, with the assertions that lead from the two concepts to linked ones.
std::vector<Reason> reasons_for_match(const query::Session& session, const SeedLinks& seeds,
                                      const AlignedSource& left, Index left_place,
                                      const AlignedSource& right, Index right_place,
                                      const MatchParts& parts);

}  // namespace blendspace::curation
