#pragma once

#include <algorithm>
#include <optional>
#include <vector>

namespace blendspace::learning {

/// How held-out assertions scored, and how the triples that the sources lack did. Both are
/// samples, in which each stands for some number. A triple counts once from each of its ends.
struct ScoreHistogram {
  struct Tally {
    double count = 0;
    /// The summed squares of the numbers that were added, which give the count's variance.
    double squares = 0;

    void add(double number) { *this += {number, number * number}; }
    void operator+=(const Tally& more) {
      count += more.count;
      squares += more.squares;
    }
  };
  struct Bin {
    Tally held_out;
    Tally missing;
  };
  static constexpr double lowest = -40;
  static constexpr double width = 0.05;
  static constexpr std::size_t size = 1600;

  static double score_of(std::size_t bin) {
    return lowest + (static_cast<double>(bin) + 0.5) * width;
  }
  Bin& at(double score) {
    return bins[static_cast<std::size_t>(std::clamp((score - lowest) / width, 0.0, size - 1.0))];
  }

  /// By rising score.
  std::vector<Bin> bins = std::vector<Bin>(size);
};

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
