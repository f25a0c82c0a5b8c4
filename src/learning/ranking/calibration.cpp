#include "learning/ranking/calibration.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <Eigen/LU>

#include "core/error.hpp"
#include "core/log.hpp"
#include "learning/ranking/loss.hpp"

namespace blendspace::learning {

namespace {

/// A weak prior keeps the curve finite where the scores part true from false completely.
constexpr double curve_prior = 0.02;
constexpr double least_slope = 1e-3;
/// With fewer examples that check, all examples calibrate.
constexpr Index fewest_checking = 40;
constexpr Index fewest_judged = 10;

/// The members of a Calibration, in order.
using Terms = Eigen::Vector4d;
constexpr int plain_terms = 2;
constexpr int all_terms = 4;

/// The loss at one curve, with its first and second derivatives.
struct Expansion {
  double loss;
  Terms gradient;
  Eigen::Matrix4d curvature;
};

Expansion expand(parallel::Comm comm, std::span<const Outcome> outcomes, const Terms& curve,
                 int used_terms) {
  Expansion sums{0, Terms::Zero(), Eigen::Matrix4d::Zero()};
  for (const auto& [verdict, truth, weight] : outcomes) {
    Terms inputs(verdict.score, 1, verdict.fame, verdict.stand_ins);
    inputs.tail(all_terms - used_terms).setZero();
    const double logit = curve.dot(inputs);
    const double chance = 1 / (1 + std::exp(-logit));
    sums.loss +=
        weight * (std::max(logit, 0.0) + std::log1p(std::exp(-std::abs(logit))) - truth * logit);
    sums.gradient += weight * (chance - truth) * inputs;
    sums.curvature += weight * chance * (1 - chance) * inputs * inputs.transpose();
  }
  comm.reduce_in_place(std::span(sums.gradient.data(), all_terms));
  comm.reduce_in_place(std::span(sums.curvature.data(), sums.curvature.size()));
  return {comm.sum(sums.loss) + curve_prior * curve.squaredNorm() / 2,
          sums.gradient + curve_prior * curve,
          sums.curvature + curve_prior * Eigen::Matrix4d::Identity()};
}

/// The best curve and its loss, by Newton's method with each step halved until it gains.
std::pair<Terms, double> fit_curve(parallel::Comm comm, std::span<const Outcome> outcomes,
                                   int used_terms) {
  constexpr int most_evaluations = 200;
  constexpr double settled = 1e-6;
  Terms curve = Terms::Zero();
  Expansion here = expand(comm, outcomes, curve, used_terms);
  double length = 1;
  for (int i = 0; i < most_evaluations; ++i) {
    const Terms step = -length * here.curvature.inverse() * here.gradient;
    if (step.norm() < settled) break;
    const Expansion there = expand(comm, outcomes, curve + step, used_terms);
    if (there.loss >= here.loss) {
      length /= 2;
      continue;
    }
    curve += step;
    here = there;
    length = 1;
  }
  return {curve, here.loss};
}

std::vector<float> scores_of(const Example& example, const learned::Judgement& judgement,
                             learned::Basis basis, RankerLoss& loss) {
  if (basis != learned::Basis::factors) {
    const std::span<const float> scores = loss.score(judgement.ranker(basis), std::array{&example});
    return {scores.begin(), scores.end()};
  }
  std::vector<float> scores;
  scores.reserve(example.cases.size());
  for (const Case& each : example.cases)
    scores.push_back(each.number(offsetof(learned::Evidence, factors.score) / sizeof(float)));
  return scores;
}

/// Collective. For structs of doubles alone.
template <class Sums>
void add_over_ranks(parallel::Comm comm, std::vector<Sums>& rows) {
  comm.reduce_in_place(std::span(reinterpret_cast<double*>(rows.data()),
                                 rows.size() * sizeof(Sums) / sizeof(double)));
}

/// Collective.
Calibrated with_reliability(parallel::Comm comm, std::span<const Outcome> outcomes) {
  Calibrated found{calibrate(comm, outcomes),
                   std::vector<learned::Quality::Bin>(learned::Quality::bins)};
  for (const auto& [verdict, truth, weight] : outcomes) {
    const double confidence = found.calibration.confidence(verdict);
    learned::Quality::Bin& bin = found.reliability[std::min(
        learned::Quality::bins - 1, static_cast<std::size_t>(confidence * learned::Quality::bins))];
    bin = {bin.weight + weight, bin.confidences + weight * confidence, bin.truths + weight * truth};
  }
  add_over_ranks(comm, found.reliability);
  return found;
}

}  // namespace

learned::Calibration calibrate(parallel::Comm comm, std::span<const Outcome> outcomes) {
  const auto [plain, plain_loss] = fit_curve(comm, outcomes, plain_terms);
  const auto [full, full_loss] = fit_curve(comm, outcomes, all_terms);
  // The further terms upset the order of the scores, so they must earn their place (Schwarz 1978).
  const double price = (all_terms - plain_terms) * std::log(comm.sum<double>(outcomes.size())) / 2;
  Terms curve = full_loss + price < plain_loss ? full : plain;
  if (curve[0] < least_slope) {
    log::warn("higher scores are not more often true, so every confidence is about the same");
    double truths = 0;
    double weights = 0;
    for (const Outcome& outcome : outcomes) {
      truths += outcome.weight * outcome.truth;
      weights += outcome.weight;
    }
    curve = {least_slope, std::log((comm.sum(truths) + 1) / (comm.sum(weights - truths) + 1)), 0,
             0};
  }
  const Eigen::Vector4f rounded = curve.cast<float>();
  return {rounded[0], rounded[1], rounded[2], rounded[3]};
}

Checked check(parallel::Comm comm, const std::vector<Example>& examples,
              const learned::Judgement& judgement, learned::Basis basis, std::size_t relations) {
  std::vector<learned::Quality::OfRelation> by_relation(relations);
  const bool takes_all =
      comm.sum(std::ranges::count(examples, true, &Example::checks)) < fewest_checking;
  RankerLoss loss;
  std::vector<Outcome> outcomes;
  double reciprocal_ranks = 0;
  double questions = 0;
  for (const Example& example : examples) {
    if (!example.has_answer() || (!example.checks && !takes_all)) continue;
    const std::vector<float> scores = scores_of(example, judgement, basis, loss);
    double rank = 1;
    for (std::size_t c = 0; c < scores.size(); ++c) {
      const Case& each = example.cases[c];
      if (each.role == Case::Role::lesson || each.role == Case::Role::decoy) continue;
      outcomes.push_back({{scores[c]}, c == 0 ? 1.0F : 0.0F, example.odds_weight(each)});
      if (c > 0 && scores[c] >= scores[0])
        rank += scores[c] > scores[0] ? each.count : each.count / 2;
    }
    reciprocal_ranks += 1 / rank;
    questions += 1;
    learned::Quality::OfRelation& own = by_relation.at(example.cases.front().relation);
    own = {own.questions + 1, own.reciprocal_ranks + 1 / rank};
  }
  add_over_ranks(comm, by_relation);
  const auto [calibration, reliability] = with_reliability(comm, outcomes);
  return {
      calibration, comm.sum(reciprocal_ranks) / comm.sum(questions), {by_relation, reliability}};
}

Calibrated calibrate_on(parallel::Comm comm, const learned::Predictor& predictor,
                        std::span<const Judged> judged, learned::Basis basis) {
  std::vector<Outcome> outcomes;
  for (const auto& [wording, truth] : judged) {
    const learned::Verdict verdict = predictor.assess(wording, basis);
    // A denial has confidence 0 whatever the curve.
    if (verdict.score > learned::denied_score) outcomes.push_back({verdict, truth, 1});
  }
  if (const Index scored = comm.sum(std::ssize(outcomes)); scored < fewest_judged)
    fail(
        "only {} of the --judged assertions can be scored; give at least {} about the model's "
        "concepts",
        scored, fewest_judged);
  return with_reliability(comm, outcomes);
}

}  // namespace blendspace::learning
