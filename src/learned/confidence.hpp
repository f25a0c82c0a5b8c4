#pragma once

#include <cmath>

namespace blendspace::learned {

/// The score of what a source denies. It is below any other, and its confidence is 0.
inline constexpr float denied_score = -99;

/// A score, and what else bears on the chance that an assertion is true.
struct Verdict {
  float score;
  /// The summed logarithms of 1 + the number of assertions about each end. A score says how likely
  /// the sources are to assert something, and of a well-known concept they assert more of the
  /// truth.
  float fame = 0;
  /// How many of the two ends the model lacks, so that their words had to stand in.
  float stand_ins = 0;
};

/// A logistic curve. Only judged assertions can give its last two terms a weight.
struct Calibration {
  float slope = 1;
  float offset = 0;
  float per_fame = 0;
  float per_stand_in = 0;

  double confidence(const Verdict& verdict) const {
    if (verdict.score <= denied_score) return 0;
    const double logit =
        slope * verdict.score + offset + per_fame * verdict.fame + per_stand_in * verdict.stand_ins;
    return 1 / (1 + std::exp(-logit));
  }
};

}  // namespace blendspace::learned
