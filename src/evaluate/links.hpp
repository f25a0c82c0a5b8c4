#pragma once

#include <array>
#include <span>
#include <vector>

#include "evaluate/measures.hpp"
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

/// How many of the true triples can be read off the model backwards: it asserts their mirror, which
/// has the same relation and the ends swapped, or the same under an inverse relation. Which
/// relations are inverses shows in how often they come together so.
Index count_mirrored(const query::Session& session, std::span<const FoundTriple> test);

struct LinkTest {
  std::vector<WrittenTriple> test;
  /// More true triples, which do not count as wrong answers.
  std::vector<WrittenTriple> known;
  query::Basis basis = query::Basis::all;
  /// A second model to compare with, triple by triple, or null. It uses all its evidence.
  query::Session* against = nullptr;
};

/// `mrr`, `hits1` and `hits10`, each with a `_low` and a `_high`. With a second model each also has
/// an `_against`, and a `_difference` with its own bounds.
Evaluation links(query::Session& session, const LinkTest& link_test);

}  // namespace blendspace::evaluate
