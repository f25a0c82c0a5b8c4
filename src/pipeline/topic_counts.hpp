#pragma once

#include <span>

#include "blendspace/measures.hpp"
#include "parallel/comm.hpp"
#include "recipe/recipe.hpp"

namespace blendspace::pipeline {

/// Collective. Fits a topic model with each of these numbers of topics to nine tenths of the
/// documents, and measures its coherence on those and its perplexity on the rest. The most coherent
/// is the best, since perplexity nearly always asks for more topics. The corpus is read once.
Tuned compare_topic_counts(parallel::Comm comm, recipe::Recipe recipe,
                           std::span<const Index> counts);

}  // namespace blendspace::pipeline
