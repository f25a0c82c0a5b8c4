#pragma once

#include <span>
#include <vector>

#include "learning/ranking/score_histogram.hpp"
#include "parallel/comm.hpp"
#include "predict/predictor.hpp"
#include "predict/quality.hpp"

namespace blendspace::learning {

struct Outcome {
  predict::Verdict verdict;
  /// From 0 for false to 1 for true.
  float truth;
  float weight;
};

/// Collective. The logistic curve that fits all ranks' outcomes best (Platt 1999). It rises with
/// the score.
predict::Calibration calibrate(parallel::Comm comm, std::span<const Outcome> outcomes);

/// An assertion that the user has judged.
struct JudgedWording {
  predict::Wording wording;
  float truth;
};

struct Calibrated {
  predict::Calibration calibration;
  std::vector<predict::Quality::Bin> reliability;
};

/// Collective. Calibrates on all ranks' shares of them.
/// @throws InputError if too few of them can be scored, or those are all true.
Calibrated calibrate_on(parallel::Comm comm, const predict::Predictor& predictor,
                        std::span<const JudgedWording> judged, predict::Basis basis);

/// Collective. The logistic curve that comes nearest to a curve, on the missing triples.
predict::Calibration nearest_logistic(parallel::Comm comm, const predict::ConfidenceCurve& curve,
                                      const ScoreHistogram& scores);

}  // namespace blendspace::learning
