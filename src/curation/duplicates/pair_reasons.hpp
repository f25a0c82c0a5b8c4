#pragma once

#include <vector>

#include "curation/duplicates/judge.hpp"

namespace blendspace::curation {

/// The parts of a pair's log-odds, from its comparisons both ways, with the assertions behind them.
/// Each is what they would lose if the two shared nothing, gave no different answers, or had unlike
/// names. `counts` is the rest.
std::vector<Reason> reasons_for_pair(const query::Session& session, const Entries& entries,
                                     const PairJudge& judge,
                                     const std::array<PairComparison, 2>& both_ways);

}  // namespace blendspace::curation
