#pragma once

#include <array>
#include <map>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "blendspace/measures.hpp"
#include "core/estimate.hpp"
#include "core/index.hpp"

namespace blendspace::evaluate {

/// Pairs of a model's score and a gold value.
using Judged = std::vector<std::pair<double, double>>;

/// Tied values share their mean rank.
double spearman(const Judged& pairs);

/// Over all pairs with different gold values, the share that the scores put in the same order; a
/// tie counts half.
double order_agreement(Judged pairs);

/// The threshold above which scores are best called true, for gold values of 0 and 1.
double best_threshold(Judged pairs);

/// For confidences with gold values that are true if above 0: the gap between the mean confidence
/// and the share that is true, averaged over ten equal bins by how much each holds.
double calibration_error(const Judged& confidences);

/// The mean of the best and the worst rank that the target could have among its others, of which
/// those with a score of NaN do not count.
double tie_aware_rank(std::span<const float> others, float target);

/// Results with one score, of which some are relevant.
struct Tie {
  double results = 0;
  double relevant = 0;
  /// The sum of their judgements.
  double gain = 0;
};

/// For ties by falling score, the means over all orders within them: the sum of the precisions at
/// the relevant results, and how many of the first `depth` results are relevant.
double summed_precisions(std::span<const Tie> ties);
double relevant_within(std::span<const Tie> ties, double depth);

/// Likewise the sum of the gains of the first `depth` results, each divided by log₂(1 + its rank).
double discounted_gain(std::span<const Tie> ties, Index depth);

/// Counts the labels that documents got and should have got.
class LabelTally {
 public:
  void add(const std::set<std::string>& given, const std::set<std::string>& right);
  /// F1 is the harmonic mean of precision and recall. This counts every decision alike...
  double micro_f1() const;
  /// ...and this every label that was given or right at all.
  double macro_f1() const;

 private:
  struct Counts {
    double hits = 0;
    double given_or_right = 0;
  };
  std::map<std::string, Counts> labels_;
};

/// What a rank counts for in each figure. A miss counts for nothing.
struct RankMeasure {
  const char* name;
  double (*of)(double rank);
};
inline constexpr std::array rank_measures{
    RankMeasure{"mrr", [](double rank) { return 1 / rank; }},
    RankMeasure{"hits1", [](double rank) { return rank <= 1 ? 1.0 : 0.0; }},
    RankMeasure{"hits10", [](double rank) { return rank <= 10 ? 1.0 : 0.0; }}};

}  // namespace blendspace::evaluate
