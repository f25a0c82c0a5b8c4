#include "learning/ranking/completeness.hpp"

#include <algorithm>
#include <cmath>

namespace blendspace::learning {

namespace {

// tests/bench/confidence.py measures what these choices give.

/// A *top* is all triples above some score. It must have this share of the held-out assertions.
constexpr double least_top_share = 0.1;
/// What a ratio must differ by to count, so that a lucky few do not decide.
constexpr double cautious_errors = 2;
/// The triples that get this near the ceiling are those that measure it.
constexpr double at_the_ceiling = 0.85;
/// The odds level off if this share of the held-out assertions get this near their ceiling.
constexpr double level_share = 0.25;
constexpr double least_level = 0.6;
/// Where they do not, the top still speaks for the whole base if the sources have this much as
/// large a share of the typical triples. In a sparse base they have the obvious ones, and few
/// others.
constexpr double least_typical_share = 0.6;
/// A lower level is more likely that of a random choice among similar concepts.
constexpr double least_credible_share = 0.15;
/// The scores tell too little apart if they would make more than this share of all candidates true.
constexpr double most_true_candidates = 0.25;
constexpr double widest_known_range = 0.4;
/// More assertions raise the scores of false triples. They raise those of true ones more, which
/// makes up for the rest.
constexpr double followed_share_of_rise = 0.5;
/// A sparse base is more complete about the pairs that it links: whoever linked them chose the
/// relation. This share of the odds is left to another one, by `confidence.py fit-linked`.
constexpr double odds_left_if_linked = 0.27;
/// How many values stand for an uncertain ratio.
constexpr int ratio_points = 32;

struct Top {
  double score;
  ScoreHistogram::Bin sums;
};

/// For each bin, from the highest down, the sums of it and all above.
std::vector<Top> tops_of(const ScoreHistogram& scores) {
  std::vector<Top> tops;
  ScoreHistogram::Bin sums;
  for (std::size_t b = ScoreHistogram::size; b-- > 0;) {
    sums.held_out += scores.bins[b].held_out;
    sums.missing += scores.bins[b].missing;
    tops.push_back({ScoreHistogram::score_of(b), sums});
  }
  return tops;
}

const Top& top_with_held_out(const std::vector<Top>& tops, double share) {
  return *std::ranges::lower_bound(tops, share * tops.back().sums.held_out.count, {},
                                   [](const Top& top) { return top.sums.held_out.count; });
}

struct Ratio {
  double value;
  /// Of its logarithm.
  double error;
};

/// The missing triples for each held-out one, where all are true. That is the ceiling of the fitted
/// odds, unless some top clearly beats it (Garg et al. 2021): the odds may climb in steps, from
/// what is likely to what follows by a rule.
Ratio level_ratio(const std::vector<Top>& tops, const HeldOutOdds& odds) {
  // The missing triples get one more of their usual weight, so that none is not taken for certain.
  const ScoreHistogram::Tally usual = top_with_held_out(tops, 0.5).sums.missing;
  const double unit = usual.count > 0 ? usual.squares / usual.count : 1;
  // A held-out triple is met from both ends, and a missing one from both about half of the time.
  constexpr double held_out_repeats = 2;
  constexpr double missing_repeats = 1.5;
  const auto bound = [](const Ratio& ratio) {
    return ratio.value * std::exp(cautious_errors * ratio.error);
  };
  Ratio lowest{INFINITY, 0};
  std::optional<Ratio> fitted;
  for (const Top& top : tops) {
    const auto [held_out, missing] = top.sums;
    if (held_out.count < least_top_share * tops.back().sums.held_out.count) continue;
    const Ratio here{(missing.count + unit) / held_out.count,
                     std::sqrt(held_out_repeats * held_out.squares / std::pow(held_out.count, 2) +
                               missing_repeats * (missing.squares + unit * unit) /
                                   std::pow(missing.count + unit, 2))};
    if (bound(here) < bound(lowest)) lowest = here;
    if (odds.share_at(top.score) >= at_the_ceiling) fitted = {1 / odds.ceiling, here.error};
  }
  return fitted && fitted->value < bound(lowest) ? *fitted : lowest;
}

/// From −1 to 1, in even steps.
double spread_point(int point) { return (2.0 * point + 1) / ratio_points - 1; }

}  // namespace

double Completeness::share_at(double ratio) const {
  return counts_.asserted / (counts_.asserted + counts_.never_asserted + ratio * counts_.held_out);
}

double Completeness::ratio_at(double share) const {
  return std::max(0.0, counts_.asserted / share - counts_.asserted - counts_.never_asserted) /
         counts_.held_out;
}

Completeness::Completeness(const ScoreHistogram& scores, BaseCounts counts,
                           std::optional<double> given)
    : counts_(counts) {
  const std::vector<Top> tops = tops_of(scores);
  const ScoreHistogram::Bin all = tops.back().sums;
  double lowest_share = least_credible_share;
  bool is_like_chance = true;
  if (all.held_out.count > 0) {
    const HeldOutOdds odds = HeldOutOdds::fit(scores);
    const auto [ratio, error] = level_ratio(tops, odds);
    const double reach = std::exp(deviations_for_95_percent * error);
    share_ = {share_at(ratio), share_at(ratio * reach), share_at(ratio / reach)};
    const double typical_share = share_at(1 / odds.at(top_with_held_out(tops, 0.5).score));
    lowest_share = std::max(lowest_share, typical_share);
    is_like_chance = share_.mean < least_credible_share ||
                     ratio * all.held_out.count > most_true_candidates * all.missing.count;
    if (!is_like_chance && share_.high - share_.low <= widest_known_range &&
        (odds.share_at(top_with_held_out(tops, level_share).score) >= least_level ||
         typical_share >= least_typical_share * share_.mean)) {
      level_ratio_ = ratio;
      // An even spread of √3 standard errors has the variance of a normal one.
      for (int point = 0; point < ratio_points; ++point)
        ratios_.push_back(ratio * std::exp(std::sqrt(3.0) * error * spread_point(point)));
    }
  }
  if (given) {
    share_ = {*given, *given, *given};
    ratios_ = {ratio_at(*given)};
  } else if (!level_ratio_) {
    is_known_ = false;
    share_ = {std::sqrt(lowest_share), lowest_share, 1};
    for (int point = 0; point < ratio_points; ++point)
      ratios_.push_back(ratio_at(std::pow(lowest_share, (1 + spread_point(point)) / 2)));
    // It is then as likely as not that the base lacks nothing that could be foreseen.
    if (is_like_chance) ratios_.resize(2 * ratios_.size(), 0);
  }
}

double Completeness::truth_at(double odds) const {
  double sum = 0;
  for (const double ratio : ratios_) {
    const double expected = odds * ratio;
    // With no level in sight, no score is high enough to be sure of: what is better supported may
    // just be asserted more often.
    sum += is_known_ ? std::min(1.0, expected) : expected / (1 + expected);
  }
  return sum / static_cast<double>(ratios_.size());
}

predict::ConfidenceCurve Completeness::curve(const ScoreHistogram& scores, double shift) const {
  const HeldOutOdds odds =
      HeldOutOdds::fit(scores, level_ratio_ ? std::optional(1 / *level_ratio_) : std::nullopt);
  predict::ConfidenceCurve curve;
  constexpr std::size_t bins_per_point = 4;
  for (std::size_t b = 0; b < ScoreHistogram::size; b += bins_per_point) {
    const double score = ScoreHistogram::score_of(b);
    // These are all odds against a triple that no file has.
    const double held_out = odds.at(score) / counts_.held_out;
    const double validation = held_out * counts_.never_asserted;
    const double asserted = held_out * counts_.asserted;
    const double truth = truth_at(odds.at(score));
    const double if_linked = is_known_ ? truth : truth_at(odds_left_if_linked * odds.at(score));
    const auto confidence = [&](double stated, double if_lacking) {
      return static_cast<float>((stated + if_lacking) / (stated + 1));
    };
    curve.points.push_back({static_cast<float>(score + shift),
                            {confidence(validation, truth), confidence(validation, if_linked),
                             confidence(asserted + validation, truth)}});
  }
  return curve;
}

std::vector<predict::Quality::Bin> Completeness::reliability(const ScoreHistogram& scores) const {
  const predict::ConfidenceCurve fitted = curve(scores, 0);
  std::vector<predict::Quality::Bin> bins(predict::Quality::bins);
  std::vector<double> held_out(bins.size(), 0);
  for (std::size_t b = 0; b < ScoreHistogram::size; ++b) {
    const double confidence = fitted.at(static_cast<float>(ScoreHistogram::score_of(b)));
    const std::size_t place = predict::Quality::bin_of(confidence);
    const double missing =
        scores.bins[b].missing.count + scores.bins[b].held_out.count * validation_share();
    bins[place].weight += missing;
    bins[place].confidences += missing * confidence;
    held_out[place] += scores.bins[b].held_out.count;
  }
  for (std::size_t place = 0; place < bins.size(); ++place) {
    const double validation = held_out[place] * validation_share();
    const double missing = bins[place].weight - validation;
    bins[place].truths =
        validation + (missing > 0 ? missing * truth_at(held_out[place] / missing) : 0);
  }
  return bins;
}

double Completeness::shift(const ScoreHistogram& before, const ScoreHistogram& after) const {
  // The two are compared at this many times the number of triples that are at all likely, and
  // below enough of the sample to be steady.
  constexpr double depth = 2;
  constexpr double least_likely = 0.2;
  constexpr double fewest_sampled = 100;
  const predict::ConfidenceCurve unshifted = curve(before, 0);
  const std::vector<Top> tops = tops_of(before);
  const auto first_unlikely = std::ranges::find_if(tops, [&](const Top& top) {
    const auto [count, squares] = top.sums.missing;
    return unshifted.at(static_cast<float>(top.score)) < least_likely && count > 0 &&
           count * count >= fewest_sampled * squares;
  });
  if (first_unlikely == tops.end()) return 0;
  const auto score_at_depth = [&](const std::vector<Top>& of) {
    const auto found =
        std::ranges::lower_bound(of, depth * first_unlikely->sums.missing.count, {},
                                 [](const Top& top) { return top.sums.missing.count; });
    return found != of.end() ? found->score : NAN;
  };
  const double risen = score_at_depth(tops_of(after)) - score_at_depth(tops);
  return std::isnan(risen) ? 0 : followed_share_of_rise * risen;
}

}  // namespace blendspace::learning
