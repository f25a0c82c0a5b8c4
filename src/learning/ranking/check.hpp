#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/estimate.hpp"
#include "learning/held_out.hpp"
#include "learning/ranking/score_histogram.hpp"
#include "predict/predictor.hpp"
#include "predict/quality.hpp"

namespace blendspace::learning {

/// How one basis did on held-out assertions that its ranker was not fitted to.
struct Checked {
  /// As `evaluate --links` measures it.
  Estimate mrr;
  std::vector<predict::Quality::OfRelation> relations;
  ScoreHistogram scores;
};

/// Collective. Asks the questions behind the checked folds as `predict` does, and a sample of those
/// that `complete` would ask. `rankers` has, for each of those folds, the rankers that were fitted
/// without it. The result has an entry for each basis.
std::array<Checked, predict::bases.size()> check(const Base& base, const predict::Knowledge& known,
                                                 const HeldOut& held_out,
                                                 std::span<const predict::Rankers> rankers,
                                                 const Pause& pause);

/// Collective. That sample alone, for each basis.
std::array<ScoreHistogram, predict::bases.size()> survey(const Base& base,
                                                         const predict::Knowledge& known,
                                                         const HeldOut& held_out,
                                                         const predict::Rankers& rankers,
                                                         const Pause& pause);

}  // namespace blendspace::learning
