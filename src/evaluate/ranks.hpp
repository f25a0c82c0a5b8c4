#pragma once

#include <array>
#include <span>
#include <vector>

#include "evaluate/triples.hpp"

namespace blendspace::evaluate {

/// The ranks of a test triple's start and of its end. A miss has an infinite rank.
using TripleRanks = std::array<double, 2>;

struct Ranked {
  /// For each test triple.
  std::vector<TripleRanks> ranks;
  /// The most concepts that an answer was ranked among.
  Index candidates = 0;
};

/// Ranks the start and the end of each true test triple among all concepts, but for the other right
/// answers: those in the model, in `test` and in `known`. It ranks as `predict` does, so all that
/// its shortlist lacks tie for the last place.
Ranked rank_triples(const query::Session& session, std::span<const FoundTriple> test,
                    std::span<const FoundTriple> known, query::Basis basis);

}  // namespace blendspace::evaluate
