#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace blendspace::predict {

/// The score of what a source denies. It is below any other, and its confidence is 0.
inline constexpr float denied_score = -99;

/// What the sources have of a triple: nothing, another assertion between its two concepts, or
/// itself.
enum class Standing { missing, linked, known };

/// A score, and what else bears on the chance that an assertion is true.
struct Verdict {
  float score;
  /// The summed logarithms of 1 + the number of assertions about each end. A score says how likely
  /// the sources are to assert something, and of a well-known concept they assert more of the
  /// truth.
  float log_degrees = 0;
  /// How many of the two ends the model lacks, so that their words had to stand in.
  float stand_ins = 0;
  Standing standing = Standing::missing;
};

/// A logistic curve. Only judged assertions can give its last two terms a weight.
struct Calibration {
  float slope = 1;
  float offset = 0;
  float per_log_degree = 0;
  float per_stand_in = 0;

  double confidence(const Verdict& verdict) const {
    if (verdict.score <= denied_score) return 0;
    const double logit = slope * verdict.score + offset + per_log_degree * verdict.log_degrees +
                         per_stand_in * verdict.stand_ins;
    return 1 / (1 + std::exp(-logit));
  }
};

/// The chance that a triple is true, where nobody has judged any. Between its points it is
/// straight.
struct ConfidenceCurve {
  struct Point {
    float score;
    /// For each standing. That the sources lack a triple counts against it, the more so the more
    /// complete they are. A known one goes by the other evidence alone.
    std::array<float, 3> confidences;
  };

  double at(float score, Standing standing = Standing::missing) const {
    if (std::isnan(score)) return score;
    if (score <= denied_score) return 0;
    const auto value = [&](const Point& point) -> double {
      return point.confidences.at(static_cast<std::size_t>(standing));
    };
    const auto above = std::ranges::upper_bound(points, score, {}, &Point::score);
    if (above == points.begin()) return value(points.front());
    if (above == points.end()) return value(points.back());
    const Point& below = above[-1];
    return std::lerp(value(below), value(*above),
                     static_cast<double>(score - below.score) / (above->score - below.score));
  }

  /// By rising score.
  std::vector<Point> points;
};

}  // namespace blendspace::predict
