#pragma once

#include <span>
#include <vector>

#include "learned/predictor.hpp"
#include "learned/quality.hpp"
#include "learning/ranking/examples.hpp"

namespace blendspace::learning {

struct Outcome {
  learned::Verdict verdict;
  /// From 0 for false to 1 for true.
  float truth;
  float weight;
};

/// Collective. The logistic curve that fits all ranks' outcomes best (Platt 1999). It rises with
/// the score.
learned::Calibration calibrate(parallel::Comm comm, std::span<const Outcome> outcomes);

struct Checked {
  learned::Calibration calibration;
  /// Estimated from the sampled rivals.
  double mrr;
  learned::Quality quality;
};

/// Collective. How one basis does on the examples that the rankers were not fitted to.
Checked check(parallel::Comm comm, const std::vector<Example>& examples,
              const learned::Judgement& judgement, learned::Basis basis, std::size_t relations);

/// An assertion that the user has judged.
struct Judged {
  learned::Wording wording;
  float truth;
};

struct Calibrated {
  learned::Calibration calibration;
  std::vector<learned::Quality::Bin> reliability;
};

/// Collective. Calibrates on all ranks' shares of them.
/// @throws InputError if too few of them can be scored.
Calibrated calibrate_on(parallel::Comm comm, const learned::Predictor& predictor,
                        std::span<const Judged> judged, learned::Basis basis);

}  // namespace blendspace::learning
