#pragma once

#include <span>
#include <string>
#include <vector>

#include "learning/ranking/examples.hpp"
#include "predict/ranker.hpp"

namespace blendspace::learning {

/// The ranker's loss has two terms. A softmax over each question's answer and negatives puts the
/// answer first. A logistic term makes every score the logarithm of the odds that the triple is
/// asserted, so that scores can be compared between questions. For one thread.
class RankerLoss {
 public:
  /// Scores the examples' cases, in their order.
  std::span<const float> score(const predict::Ranker& ranker,
                               std::span<const Example* const> examples);
  /// The summed loss of the examples that were scored last.
  double measure(std::span<const Example* const> examples);
  /// Keeps an importance sample of about `kept` cases of each example for the gradient, whose
  /// expectation stays the same. Most negatives hardly add to it.
  void sample(std::span<const Example* const> examples, float kept, std::uint64_t seed);
  /// Fills in the gradient of the loss that was measured last.
  void differentiate(const predict::Ranker& ranker, std::vector<float>& gradient);

 private:
  predict::Ranker::Batch batch_;
  /// The loss's gradients by the scores, and by the two layers.
  std::vector<float> by_score_;
  Buffer<float> by_second_;
  Buffer<float> by_first_;
};

/// Collective. Fits a ranker by Adam, to all examples but those of the fold `left_out`. Each rank
/// adds the gradients of its own examples, and all end with the same weights. From a `start`, which
/// has these inputs and more, it takes fewer steps.
predict::Ranker fit_ranker(const Base& base, const std::vector<Example>& examples,
                           predict::Basis basis, std::optional<int> left_out, const Pause& pause,
                           const predict::Ranker* start = nullptr);

/// Collective.
void save_ranker(parallel::ArraySink& sink, const std::string& group,
                 const predict::Ranker& ranker);

}  // namespace blendspace::learning
