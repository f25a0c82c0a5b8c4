#pragma once

#include <map>
#include <string>
#include <vector>

#include "evaluate/measures.hpp"
#include "evaluate/triples.hpp"

namespace blendspace::evaluate {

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
