#include "learning/ranking/score_histogram.hpp"

#include <cmath>

#include "learning/ranking/newton.hpp"

namespace blendspace::learning {

namespace {

/// The curve is a logistic one to this power. A ranker's scores crowd together where it is sure, so
/// the odds reach their ceiling sooner than a plain logistic curve does.
constexpr double logistic_power = 0.5;
/// A weak prior keeps the curve finite where the scores say nothing, or everything.
constexpr double odds_prior = 0.02;
constexpr double flattest_slope = 1e-3;

/// Slope, offset and the logarithm of the ceiling.
using OddsTerms = Eigen::Vector3d;

}  // namespace

double HeldOutOdds::share_at(double score) const {
  return std::exp(-logistic_power * softplus(-(slope * score + offset)));
}

HeldOutOdds HeldOutOdds::fit(const ScoreHistogram& scores, std::optional<double> ceiling) {
  // A ranker's score is about the logarithm of such odds.
  const OddsTerms start(1 / logistic_power, 0, std::log(ceiling.value_or(1)));
  const auto expand = [&](const OddsTerms& terms) {
    Expansion<3> sums = Expansion<3>::of_prior(terms - start, odds_prior);
    if (terms[0] < flattest_slope) sums.loss = INFINITY;
    for (std::size_t b = 0; b < ScoreHistogram::size; ++b) {
      const double held_out = scores.bins[b].held_out.count;
      const double all = held_out + scores.bins[b].missing.count;
      if (all == 0) continue;
      const double score = ScoreHistogram::score_of(b);
      const double inner = terms[0] * score + terms[1];
      const double rise = logistic_power / (1 + std::exp(inner));
      sums.add_outcome(terms[2] - logistic_power * softplus(-inner),
                       OddsTerms(rise * score, rise, ceiling ? 0 : 1), held_out / all, all);
    }
    return sums;
  };
  const OddsTerms terms = minimise(start, expand).first;
  return {terms[0], terms[1], std::exp(terms[2])};
}

}  // namespace blendspace::learning
