#pragma once

#include <string>
#include <vector>

#include "query/predict/learned.hpp"
#include "query/predict/predictor.hpp"
#include "query/text/categories.hpp"
#include "query/text/corpus.hpp"

namespace blendspace::query {

/// An open model and all that questions share. Each part reads what it needs when it is first
/// asked.
struct Session {
  explicit Session(const std::string& path) : model(path) {}

  /// What the user should hear beside the answer. The caller empties it.
  std::vector<std::string> warnings;
  const model::Model model;
  const Space space{model};
  const Lexicon lexicon{model, warnings};
  const Graph graph{model, lexicon};
  const Predictor predictor{space, graph};
  const Learned learned{space};
  const Corpus corpus{space, lexicon};
  const Categories categories{model};
};

}  // namespace blendspace::query
