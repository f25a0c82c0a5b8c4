#pragma once

#include <span>
#include <vector>

#include "core/best.hpp"
#include "predict/question.hpp"

namespace blendspace::predict {

/// Vectors that score assertions by themselves: the embeddings of a model that has learned, and
/// otherwise the factors of its blend. Any thread may ask.
class Factors {
 public:
  virtual ~Factors() = default;

  /// Whether anything can be predicted of this item.
  virtual bool knows(Index item) const = 0;
  /// Each question's best answers, best first.
  virtual std::vector<std::vector<Scored>> best(std::span<const Question> questions) const = 0;
  /// NaN for an answer that cannot be scored.
  virtual std::vector<float> scores(Concept named, Slot slot,
                                    std::span<const Concept> answers) const = 0;
  virtual float cosine(Concept one, Concept other) const = 0;
};

}  // namespace blendspace::predict
