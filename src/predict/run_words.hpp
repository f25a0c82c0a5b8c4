#pragma once

#include <vector>

#include "predict/texts.hpp"

namespace blendspace::predict {

/// The words of the concepts that one run leads to, which tell what else belongs there: as rules
/// with constants do, with a word for their body.
class RunWords {
 public:
  /// A wide run is sampled evenly.
  RunWords(const Texts& texts, const graph::Run& run);

  struct Fit {
    /// A word's *confidence* is the share of its holders that the run has. These are the best two
    /// of the concept's words, and their sum.
    std::array<float, 2> best_confidences;
    float summed_confidence;
    /// The mean cosine of the concept's text with theirs.
    float cosine;
  };
  /// If the run has the concept, that does not count.
  Fit fit_of(Concept concept_id, bool is_in_run) const;

  std::size_t bytes() const { return words_.size() * sizeof(Word); }

 private:
  struct Word {
    TermNumber term;
    /// Of the sample.
    float holders;
    float summed_weight;
  };

  float confidence_of(TermNumber term, float holders) const;

  const Texts& texts_;
  float size_;
  std::vector<Concept> sample_;
  std::vector<Word> words_;
};

}  // namespace blendspace::predict
