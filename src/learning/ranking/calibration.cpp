#include "learning/ranking/calibration.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/log.hpp"
#include "learning/ranking/newton.hpp"
#include "parallel/structs.hpp"

namespace blendspace::learning {

namespace {

/// A weak prior keeps the curve finite where the scores part true from false completely.
constexpr double curve_prior = 0.02;
constexpr double least_slope = 1e-3;
constexpr Index fewest_judged = 10;

/// The members of a Calibration, in order.
using Terms = Eigen::Vector4d;
constexpr int plain_terms = 2;
constexpr int all_terms = 4;

/// Collective. The best curve and its loss.
std::pair<Terms, double> fit_curve(parallel::Comm comm, std::span<const Outcome> outcomes,
                                   int used_terms) {
  return minimise(Terms(Terms::Zero()), [&](const Terms& curve) {
    auto sums = Expansion<all_terms>::of_prior(curve, comm.is_root() ? curve_prior : 0);
    for (const auto& [verdict, truth, weight] : outcomes) {
      Terms inputs(verdict.score, 1, verdict.log_degrees, verdict.stand_ins);
      inputs.tail(all_terms - used_terms).setZero();
      sums.add_outcome(curve.dot(inputs), inputs, truth, weight);
    }
    sums.loss = comm.sum(sums.loss);
    comm.reduce_in_place(std::span(sums.gradient.data(), all_terms));
    comm.reduce_in_place(std::span(sums.curvature.data(), sums.curvature.size()));
    return sums;
  });
}

predict::Calibration rounded(const Terms& curve) {
  const Eigen::Vector4f terms = curve.cast<float>();
  return {terms[0], terms[1], terms[2], terms[3]};
}

}  // namespace

predict::Calibration calibrate(parallel::Comm comm, std::span<const Outcome> outcomes) {
  const auto [plain, plain_loss] = fit_curve(comm, outcomes, plain_terms);
  const auto [full, full_loss] = fit_curve(comm, outcomes, all_terms);
  // The further terms upset the order of the scores, so they must earn their place (Schwarz 1978).
  const double price = (all_terms - plain_terms) * std::log(comm.sum<double>(outcomes.size())) / 2;
  Terms curve = full_loss + price < plain_loss ? full : plain;
  double truths = 0;
  double falsehoods = 0;
  for (const Outcome& outcome : outcomes) {
    truths += outcome.weight * outcome.truth;
    falsehoods += outcome.weight * (1 - outcome.truth);
  }
  truths = comm.sum(truths);
  if (curve[0] < least_slope || truths == 0) {
    log::warn(
        "among the judged assertions, higher scores are not more often true, so every confidence "
        "is about the same");
    curve = {least_slope, std::log((truths + 1) / (comm.sum(falsehoods) + 1)), 0, 0};
  }
  return rounded(curve);
}

Calibrated calibrate_on(parallel::Comm comm, const predict::Predictor& predictor,
                        std::span<const JudgedWording> judged, predict::Basis basis) {
  std::vector<Outcome> outcomes;
  for (const auto& [wording, truth] : judged) {
    const predict::Verdict verdict = predictor.assess(wording, basis);
    // A denial has confidence 0 whatever the curve.
    if (verdict.score > predict::denied_score) outcomes.push_back({verdict, truth, 1});
  }
  if (const Index scored = comm.sum(std::ssize(outcomes)); scored < fewest_judged)
    fail(
        "only {} of the --judged assertions can be scored; give at least {} about the model's "
        "concepts",
        scored, fewest_judged);
  if (!comm.any(std::ranges::any_of(outcomes, [](const Outcome& each) { return each.truth < 1; })))
    fail(
        "the --judged assertions that can be scored are all true; give false ones too, about the "
        "model's concepts, which no source denies");

  Calibrated found{calibrate(comm, outcomes),
                   std::vector<predict::Quality::Bin>(predict::Quality::bins)};
  for (const auto& [verdict, truth, weight] : outcomes) {
    const double confidence = found.calibration.confidence(verdict);
    predict::Quality::Bin& bin = found.reliability[predict::Quality::bin_of(confidence)];
    bin = {bin.weight + weight, bin.confidences + weight * confidence, bin.truths + weight * truth};
  }
  parallel::add_over_ranks(comm, found.reliability);
  return found;
}

predict::Calibration nearest_logistic(parallel::Comm comm, const predict::ConfidenceCurve& curve,
                                      const ScoreHistogram& scores) {
  std::vector<Outcome> outcomes;
  for (std::size_t b = 0; b < ScoreHistogram::size && comm.is_root(); ++b) {
    const auto score = static_cast<float>(ScoreHistogram::score_of(b));
    outcomes.push_back({{score},
                        static_cast<float>(curve.at(score)),
                        static_cast<float>(scores.bins[b].missing.count)});
  }
  return rounded(fit_curve(comm, outcomes, plain_terms).first);
}

}  // namespace blendspace::learning
