#include "predict/factor_loss.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/fast_math.hpp"
#include "core/product.hpp"
#include "core/simd.hpp"
#include "predict/embeddings.hpp"

namespace blendspace::predict {

namespace {

/// A score that takes no part in a softmax.
constexpr float out_of_contest = -1e30F;
/// Smaller shares count as this, which keeps the products clear of subnormal numbers.
constexpr float least_exponent = -30;
/// A denial is to have less of a softmax than one in this many.
constexpr float denial_rarity = 1000;

/// Replaces each score by the exponential of its excess over the returned peak, which is at least
/// `floor`, and returns their sum too. `count` is a multiple of the lanes.
template <class Width>
std::pair<float, float> exponentiate(Width /*lanes*/, float* scores, std::size_t count,
                                     float floor) {
  using Lanes = simd::Lanes<float, Width::value>;
  Lanes peaks = Lanes::load(scores);
  for (std::size_t first = simd::lanes; first < count; first += simd::lanes) {
    const Lanes more = Lanes::load(scores + first);
    for (int p = 0; p < Lanes::parts; ++p)
      peaks.part[p] = more.part[p] > peaks.part[p] ? more.part[p] : peaks.part[p];
  }
  std::array<float, simd::lanes> of_lanes{};
  peaks.store(of_lanes.data());
  const float peak = std::max(floor, std::ranges::max(of_lanes));
  for (std::size_t i = 0; i < count; ++i) {
    const float excess = scores[i] - peak;
    scores[i] = simd::exp(excess > least_exponent ? excess : least_exponent);
  }
  Lanes sums{};
  for (std::size_t first = 0; first < count; first += simd::lanes)
    sums += Lanes::load(scores + first);
  return {peak, sums.sum()};
}

/// Returns the sum of the cubed moduli, and adds its gradient times `factor`.
template <class Width>
float add_penalty(Width lanes, const float* vector, std::size_t width, float factor, float* pull,
                  float* gradient) {
  const std::size_t half = width / 2;
  for (std::size_t i = 0; i < half; ++i) {
    const float modulus = std::sqrt(vector[i] * vector[i] + vector[half + i] * vector[half + i]);
    pull[i] = modulus * vector[i];
    pull[half + i] = modulus * vector[half + i];
  }
  simd::add_scaled(lanes, 3 * factor, pull, gradient, width);
  return simd::dot(lanes, pull, vector, width);
}

}  // namespace

double FactorLoss::hold(std::span<const Contest> contests, Candidates candidates) {
  const std::size_t width = settings_.width;
  const std::size_t count = candidates.negatives;
  const std::size_t first = candidates.first_negative;
  const std::size_t padded = simd::padded(count);
  scores_.resize(contests.size() * count);
  powers_.resize(padded);
  aim_gradients_.resize(contests.size() * width);
  negative_gradients_.resize(count * width);
  const simd::MatrixView aims(aims_.data(), contests.size(), width);
  const simd::MatrixView negatives(candidates.values + first * width, count, width);
  multiply(aims, negatives.transposed(), scores_.data());

  // Each row of scores becomes the loss's gradient by those scores.
  double loss = 0;
  std::vector<float> answer_gradients(contests.size());
  simd::dispatch([&](auto lanes) {
    float* powers = powers_.data();
    for (std::size_t c = 0; c < contests.size(); ++c) {
      const auto [answer, excused, weight] = contests[c];
      float* scores = &scores_[c * count];
      std::transform(scores, scores + count, candidates.offsets + first, powers, std::plus());
      std::fill(powers + count, powers + padded, out_of_contest);
      for (const std::size_t row : {answer, excused}) {
        if (row >= first && row < first + count) powers[row - first] = out_of_contest;
      }
      const float own =
          simd::dot(lanes, &aims_[c * width], candidates.values + answer * width, width) +
          candidates.offsets[answer];
      const auto [peak, others] = exponentiate(lanes, powers, padded, own);
      const float total = others + simd::exp(own - peak);
      const float share = simd::exp(own - peak) / total;
      // The gradient of the loss by the logarithm of that share.
      const float pull =
          weight > 0 ? -weight : -weight * denial_rarity * share / (1 + denial_rarity * share);
      loss += weight > 0 ? weight * (simd::log(total) + peak - own)
                         : -weight * std::log1p(denial_rarity * share);
      answer_gradients[c] = pull * (1 - share);
      std::transform(powers, powers + count, scores,
                     [factor = -pull / total](float power) { return factor * power; });
    }
  });

  const simd::MatrixView by_scores(scores_.data(), contests.size(), count);
  multiply(by_scores, negatives, aim_gradients_.data());
  multiply(by_scores.transposed(), aims, negative_gradients_.data());
  operations_ += 3 * 2 * static_cast<double>(scores_.size() * width);
  simd::dispatch([&](auto lanes) {
    for (std::size_t c = 0; c < contests.size(); ++c) {
      const std::size_t answer = contests[c].answer * width;
      simd::add_scaled(lanes, answer_gradients[c], candidates.values + answer,
                       &aim_gradients_[c * width], width);
      simd::add_scaled(lanes, answer_gradients[c], &aims_[c * width], candidates.gradients + answer,
                       width);
    }
    simd::add_scaled(lanes, 1.0F, negative_gradients_.data(), candidates.gradients + first * width,
                     count * width);
  });
  return loss;
}

double FactorLoss::add(const Group& group, Candidates concepts, Candidates relations) {
  const std::size_t width = settings_.width;
  if (group.members.empty()) return 0;
  // Calls `visit(position, start, relation, end, lanes)` for each member.
  const auto for_each_member = [&](auto visit) {
    const auto row = [&](Trained all, std::uint32_t number) {
      return Trained{all.values + number * width, all.gradients + number * width};
    };
    simd::dispatch([&](auto lanes) {
      for (std::size_t m = 0; m < group.members.size(); ++m) {
        const Group::Member& member = group.members[m];
        visit(m, row(concepts, member.start), row(relations, member.relation),
              row(concepts, member.end), lanes);
      }
    });
  };

  // The end is sought with start ∘ operator, and the start with end ∘ conj(operator).
  std::vector<Contest> contests;
  for (const auto& [start, relation, end, weight] : group.members)
    contests.insert(contests.end(), {{end, start, weight}, {start, end, weight}});
  aims_.assign(contests.size() * width, 0.0F);
  for_each_member([&](std::size_t m, Trained start, Trained relation, Trained end, auto /*lanes*/) {
    add_product(start.values, relation.values, false, width, &aims_[2 * m * width]);
    add_product(end.values, relation.values, true, width, &aims_[(2 * m + 1) * width]);
  });

  double loss = hold(contests, concepts);
  for_each_member([&](std::size_t m, Trained start, Trained relation, Trained end, auto /*lanes*/) {
    const float* to_end = &aim_gradients_[2 * m * width];
    const float* to_start = to_end + width;
    add_product(to_end, relation.values, true, width, start.gradients);
    add_product(to_end, start.values, true, width, relation.gradients);
    add_product(to_start, relation.values, false, width, end.gradients);
    add_product(end.values, to_start, true, width, relation.gradients);
  });

  // The relation is sought with end ∘ conj(start).
  contests.clear();
  for (const Group::Member& member : group.members)
    contests.push_back(
        {member.relation, member.relation, member.weight * settings_.relation_weight});
  aims_.assign(contests.size() * width, 0.0F);
  for_each_member(
      [&](std::size_t m, Trained start, Trained /*relation*/, Trained end, auto /*lanes*/) {
        add_product(end.values, start.values, true, width, &aims_[m * width]);
      });
  loss += hold(contests, relations);
  std::vector<float> pull(width);
  for_each_member([&](std::size_t m, Trained start, Trained relation, Trained end, auto lanes) {
    add_product(&aim_gradients_[m * width], start.values, false, width, end.gradients);
    add_product(end.values, &aim_gradients_[m * width], true, width, start.gradients);
    const float factor = settings_.penalty * std::abs(group.members[m].weight);
    for (const Trained each : {start, relation, end})
      loss += factor * add_penalty(lanes, each.values, width, factor, pull.data(), each.gradients);
  });
  return loss;
}

}  // namespace blendspace::predict
