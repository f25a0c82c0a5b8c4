#pragma once

#include <string>
#include <vector>

#include "learning/ranking/examples.hpp"
#include "predict/ranker.hpp"

namespace blendspace::learning {

/// Collective. Fits a ranker by Adam, to all examples but those of the fold `left_out`. Each rank
/// adds the gradients of its own examples, and all end with the same weights.
predict::Ranker fit_ranker(const Base& base, const std::vector<Example>& examples,
                           predict::Basis basis, std::optional<int> left_out, const Pause& pause);

/// Collective.
void save_ranker(parallel::ArraySink& sink, const std::string& group,
                 const predict::Ranker& ranker);

}  // namespace blendspace::learning
