#pragma once

#include <string>
#include <vector>

#include "blendspace/measures.hpp"
#include "parallel/comm.hpp"
#include "recipe/recipe.hpp"

namespace blendspace::pipeline {

/// What weights are judged on. With no file here, it is the filtered MRR of the recipe's validation
/// triples, or else of assertions held out of `target`.
struct TuningCriterion {
  std::string similarity;
  std::string ratings;
  std::string translations;
  /// The first source if empty.
  std::string target;
  /// The values of k to compare, in place of a search.
  std::vector<Index> ranks;
};

/// Collective. Searches one weight at a time, on a logarithmic scale, with the first source's held
/// fixed. For a single source it chooses k instead. The data is read once; each trial's model is
/// written beside `recipe.output` and removed.
Tuned tune(parallel::Comm comm, const recipe::Recipe& recipe, const TuningCriterion& criterion);

}  // namespace blendspace::pipeline
