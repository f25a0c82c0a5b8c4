#pragma once

#include <span>
#include <string>
#include <vector>

#include "blendspace/measures.hpp"
#include "parallel/comm.hpp"
#include "recipe/recipe.hpp"

/// Trying several weights, or several values of k, on data that is read once.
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

/// Collective. Fits a topic model with each of these numbers of topics to nine tenths of the
/// documents, and measures its coherence on those and its perplexity on the rest. The most coherent
/// is the best, since perplexity nearly always asks for more topics. The corpus is read once.
Tuned compare_topic_counts(parallel::Comm comm, recipe::Recipe recipe,
                           std::span<const Index> counts);

/// Collective. The top `recipe.rank` singular values, and the shares of them, as the source or
/// bridge `varied` takes each weight in turn. The data is read once, and each solve starts from the
/// one before.
Sweep sweep(parallel::Comm comm, const recipe::Recipe& recipe, const std::string& varied,
            std::span<const double> weights);

}  // namespace blendspace::pipeline
