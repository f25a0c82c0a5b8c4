#include "learning/ranking/loss.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/product.hpp"
#include "core/simd.hpp"

namespace blendspace::learning {

namespace {

/// Of the logistic term, beside 1 for the softmax.
constexpr float odds_term_weight = 0.15F;
/// The softmax's loss is (1 − shareᵖ) / p for this power, and not −log(share). As with a reciprocal
/// rank, an answer that is out of reach anyway then pulls less.
constexpr float share_power = 0.15F;

double add_softmax(const Example& example, const float* scores, float* gradients) {
  const std::vector<Case>& cases = example.cases;
  const float peak = *std::max_element(scores, scores + cases.size());
  std::vector<double> parts(cases.size(), 0.0);
  for (std::size_t c = 0; c < cases.size(); ++c) {
    if (cases[c].role != Case::Role::false_triple)
      parts[c] = cases[c].count * std::exp(static_cast<double>(scores[c] - peak));
  }
  const double total =
      std::accumulate(parts.begin(), parts.end(), std::numeric_limits<double>::min());
  const double pull = std::pow(parts[0] / total, share_power);
  for (std::size_t c = 0; c < cases.size(); ++c)
    gradients[c] += static_cast<float>(pull * (parts[c] / total - (c == 0 ? 1 : 0)));
  return (1 - pull) / share_power;
}

double add_odds(const Example& example, const float* scores, float* gradients) {
  double loss = 0;
  for (std::size_t c = 0; c < example.cases.size(); ++c) {
    const float sign = example.cases[c].role == Case::Role::answer ? -1.0F : 1.0F;
    const float weight = odds_term_weight * example.odds_weight(example.cases[c]);
    const float error = sign * scores[c];
    const float tail = std::exp(-std::abs(error));
    loss += weight * (std::max(error, 0.0F) + std::log1p(tail));
    gradients[c] += sign * weight * (error > 0 ? 1 : tail) / (1 + tail);
  }
  return loss;
}

}  // namespace

std::span<const float> RankerLoss::score(const predict::Ranker& ranker,
                                         std::span<const Example* const> examples) {
  batch_.clear();
  simd::dispatch([&](auto /*lanes*/) {
    for (const Example* example : examples) {
      for (const Case& each : example->cases)
        ranker.add(
            each.relation, [&](std::size_t position) { return each.number(position); }, batch_);
    }
  });
  ranker.run(batch_);
  return batch_.scores;
}

double RankerLoss::measure(std::span<const Example* const> examples) {
  by_score_.assign(batch_.scores.size(), 0.0F);
  double loss = 0;
  std::size_t first = 0;
  for (const Example* example : examples) {
    if (example->has_answer())
      loss += add_softmax(*example, &batch_.scores[first], &by_score_[first]);
    loss += add_odds(*example, &batch_.scores[first], &by_score_[first]);
    first += example->cases.size();
  }
  return loss;
}

void RankerLoss::sample(std::span<const Example* const> examples, float kept, std::uint64_t seed) {
  const std::size_t all = by_score_.size();
  std::size_t row = 0;
  std::size_t taken = 0;
  const auto move_up = [&](Buffer<float>& layer, std::size_t width) {
    std::copy_n(&layer[row * width], width, &layer[taken * width]);
  };
  for (const Example* example : examples) {
    const std::size_t end = row + example->cases.size();
    float sure = 0;
    for (std::size_t r = row; r < end; ++r) sure += std::abs(by_score_[r]) / kept;
    for (Random random(mix(seed, example->id)); row < end; ++row) {
      const float size = std::abs(by_score_[row]);
      if (size <= sure * random.uniform()) continue;
      if (taken < row) {
        move_up(batch_.inputs, batch_.inputs.size() / all);
        move_up(batch_.first, predict::Ranker::first_width);
        move_up(batch_.second, predict::Ranker::second_width);
      }
      batch_.relations[taken] = batch_.relations[row];
      by_score_[taken++] = std::copysign(std::max(size, sure), by_score_[row]);
    }
  }
  by_score_.resize(taken);
}

void RankerLoss::differentiate(const predict::Ranker& ranker, std::vector<float>& gradient) {
  constexpr std::size_t first_width = predict::Ranker::first_width;
  constexpr std::size_t second_width = predict::Ranker::second_width;
  const predict::Ranker::Layout at = ranker.layout();
  const std::size_t rows = by_score_.size();
  const simd::MatrixView inputs(batch_.inputs.data(), rows, ranker.inputs.size());
  gradient.assign(ranker.weights.size(), 0.0F);
  if (rows == 0) return;
  multiply({by_score_.data(), 1, rows}, inputs, &gradient[at.direct]);
  gradient[at.last_bias] += std::accumulate(by_score_.begin(), by_score_.end(), 0.0F);

  by_second_.resize(rows * second_width);
  simd::dispatch([&](auto lanes) {
    const float* last = &ranker.weights[at.last];
    for (std::size_t row = 0; row < by_score_.size(); ++row) {
      const float* units = &batch_.second[row * second_width];
      float* by_units = &by_second_[row * second_width];
      const float by_score = by_score_[row];
      for (std::size_t u = 0; u < second_width; ++u)
        by_units[u] = (units[u] > 0 ? by_score : 0) * last[u];
      simd::add_scaled(lanes, by_score, units, &gradient[at.last], second_width);
      simd::add_scaled(lanes, 1.0F, by_units, &gradient[at.second_bias], second_width);
    }
  });
  const simd::MatrixView by_second(by_second_.data(), rows, second_width);
  multiply(by_second.transposed(), {batch_.first.data(), rows, first_width}, &gradient[at.second]);

  by_first_.resize(rows * first_width);
  multiply(by_second, {&ranker.weights[at.second], second_width, first_width}, by_first_.data());
  simd::dispatch([&](auto lanes) {
    for (std::size_t row = 0; row < by_score_.size(); ++row) {
      const float* units = &batch_.first[row * first_width];
      float* by_units = &by_first_[row * first_width];
      for (std::size_t u = 0; u < first_width; ++u) by_units[u] = units[u] > 0 ? by_units[u] : 0;
      simd::add_scaled(lanes, 1.0F, by_units, &gradient[at.first_bias], first_width);
      simd::add_scaled(lanes, 1.0F, by_units, &gradient[at.bias_of(batch_.relations[row])],
                       first_width);
    }
  });
  multiply(simd::MatrixView(by_first_.data(), rows, first_width).transposed(), inputs,
           &gradient[at.first]);
}

}  // namespace blendspace::learning
