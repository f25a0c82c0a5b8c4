#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "evaluate/measures.hpp"
#include "evaluate/triples.hpp"
#include "query/session.hpp"

/// Measures of a knowledge model. Each reports `coverage`, the share of the file that it could
/// answer, and `left_out`, the rows that have no part in the figure. Where they apply, `overlap`
/// counts the rows that the model was built from, and `candidates` what an answer is ranked among.
namespace blendspace::evaluate {

/// Rows of word, word, rating: `spearman`, on the pairs that are covered, of the scores that
/// `similar` gives under `ranking`.
Figures similarity(query::Session& session, const std::string& path,
                   const std::string& ranking = "");

/// Rows of start, relation, end, rating: `agreement`, on the assertions that are covered.
Figures ratings(query::Session& session, const std::string& path, query::Basis basis);

/// Rows of start, relation, end, 1 or 0: `accuracy`, with the threshold that is best on `dev`.
/// An assertion that the model cannot score counts as wrong. A learned model needs no `dev`, since
/// it can cut at a confidence of one half, and also gets `calibration_error`.
Figures labelled(query::Session& session, const std::string& path, const std::string& dev,
                 query::Basis basis);

/// Rows of a word and its translation. Each left-hand word is a query, the candidates are the
/// file's right-hand words, and its best right translation counts.
Figures translations(query::Session& session, const std::string& path);

/// The ranks of a test triple's start and of its end. A miss has an infinite rank.
using TripleRanks = std::array<double, 2>;

struct Ranked {
  /// For each test triple.
  std::vector<TripleRanks> ranks;
  /// The most concepts that an answer was ranked among.
  Index candidates = 0;
  /// Likewise, whether the session's filter allows that end as an answer.
  std::vector<std::array<bool, 2>> are_asked = {};
};

/// Ranks the start and the end of each true test triple among all concepts, but for the other right
/// answers: those in the model, in `test` and in `known`. It ranks as `predict` does, so all that
/// its shortlist lacks tie for the last place.
Ranked rank_triples(const query::Session& session, std::span<const FoundTriple> test,
                    std::span<const FoundTriple> known, query::Basis basis);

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
