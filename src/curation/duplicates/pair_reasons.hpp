#pragma once

#include <vector>

#include "curation/duplicates/judge.hpp"

namespace blendspace::curation {

/// The parts of a pair's log-odds, from its comparisons both ways, with the assertions behind them.
/// Each part is what the log-odds would lose if the pair were an average candidate in that respect,
/// and `counts` is the rest.
std::vector<Reason> reasons_for_pair(const query::Session& session, const Entries& entries,
                                     const PairJudge& judge,
                                     const std::array<PairComparison, 2>& both_ways);

}  // namespace blendspace::curation
