#pragma once

#include <optional>
#include <vector>

#include "core/estimate.hpp"
#include "learning/ranking/score_histogram.hpp"
#include "predict/confidence.hpp"
#include "predict/quality.hpp"

/// Learning from positive and unlabelled data (Elkan and Noto 2008). A true triple that the sources
/// lack looks just like one that was held out. So among the best-scored triples, where all are
/// true, the missing ones stand to the held-out ones as they do in the whole base. That ratio
/// gives the base's *completeness*: the share of what is true that it has.
namespace blendspace::learning {

struct BaseCounts {
  double asserted;
  double held_out;
  /// Those of the held-out triples that only a validation file has.
  double never_asserted;
};

class Completeness {
 public:
  /// Local, as all members are. `given` overrules the estimate.
  Completeness(const ScoreHistogram& scores, BaseCounts counts, std::optional<double> given);

  const Estimate& share() const { return share_; }
  /// False if the best-scored triples do not speak for the whole base, or are as chance would have
  /// them. `share` then spans all that the base may be.
  bool is_known() const { return is_known_; }

  /// The chance of truth by score, for any basis. It is moved up the scores by `shift`.
  predict::ConfidenceCurve curve(const ScoreHistogram& scores, double shift) const;
  /// The curve's confidences beside the truths that the held-out assertions among the same scores
  /// imply, which shows how well it fits.
  std::vector<predict::Quality::Bin> reliability(const ScoreHistogram& scores) const;
  /// How far a curve must move, where the scores of the same missing triples were `before` and are
  /// now `after`.
  double shift(const ScoreHistogram& before, const ScoreHistogram& after) const;

 private:
  double validation_share() const { return counts_.never_asserted / counts_.held_out; }
  /// The share of the missing triples that are true, where held-out ones stand to them so.
  double truth_at(double odds) const;
  double share_at(double ratio) const;
  double ratio_at(double share) const;

  BaseCounts counts_;
  Estimate share_{};
  bool is_known_ = true;
  /// The missing true triples for each held-out one, as measured where the odds level off.
  std::optional<double> level_ratio_;
  /// Equally likely values of that ratio. A confidence is the mean over them.
  std::vector<double> ratios_;
};

}  // namespace blendspace::learning
