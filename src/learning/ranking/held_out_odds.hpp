#pragma once

#include <optional>

#include "learning/ranking/score_histogram.hpp"

namespace blendspace::learning {

/// The odds that a triple with some score is a held-out assertion, and not one that the sources
/// lack. They rise with the score until all such triples are true, and then stay at a ceiling.
struct HeldOutOdds {
  /// Local. The likeliest curve, with the ceiling that is given or else with the likeliest one.
  static HeldOutOdds fit(const ScoreHistogram& scores, std::optional<double> ceiling = {});

  double at(double score) const { return ceiling * share_at(score); }
  /// Of the ceiling.
  double share_at(double score) const;

  double slope;
  double offset;
  double ceiling;
};

}  // namespace blendspace::learning
