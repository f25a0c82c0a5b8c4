#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/random.hpp"
#include "methods/topics/sparse_counts.hpp"

namespace blendspace::methods {

using FourFloats [[gnu::vector_size(16)]] = float;
using FourInts [[gnu::vector_size(16)]] = std::int32_t;

/// Four of the eight numbers in `a` and `b`.
template <int... Places, class Four>
Four picked(Four a, Four b) {
#if defined(__clang__)
  return __builtin_shufflevector(a, b, Places...);
#else
  return __builtin_shuffle(a, b, FourInts{Places...});
#endif
}

inline int sum_of(FourInts x) {
  x += picked<2, 3, 0, 1>(x, x);
  return x[0] + x[1];
}

/// Finds where a draw falls among some weights. It never branches on one, since the processor would
/// guess wrong at almost every draw. Any order of the weights serves, so each of four lanes sums
/// every fourth one, and the lanes are laid end to end.
class RunningSums {
 public:
  explicit RunningSums(std::size_t most_weights) : sums_(most_weights / 4 + 2) {}

  /// Takes `four_from(0)`, `four_from(4)` and so on, in which weights past `count` must be 0.
  /// Returns their total.
  template <class Weights>
  float fill(int count, Weights four_from) {
    FourFloats total{};
    FourFloats* next = sums_.data();
    for (int i = 0; i < count; i += 4) *++next = total += four_from(i);
    count_ = count;
    const float half = total[0] + total[1];
    lane_starts_ = FourFloats{0, total[0], half, half + total[2]};
    return lane_starts_[3] + total[3];
  }

  /// The weight that takes the sum past `target`, or else the last.
  int place_of(float target) const {
    FourInts passed{};
    for (int i = 0; 4 * i < count_; ++i) passed -= lane_starts_ + sums_[i + 1] <= target;
    const int lane = -sum_of((lane_starts_ <= target) & FourInts{0, -1, -1, -1});
    return std::min(4 * passed[lane] + lane, count_ - 1);
  }

  float before(int place) const { return lane_starts_[place % 4] + sums_[place / 4][place % 4]; }

 private:
  /// Zeros, and then the lanes' sums after each four weights.
  std::vector<FourFloats> sums_;
  FourFloats lane_starts_{};
  int count_ = 0;
};

/// Draws topic t in proportion to (outer_t + a_t)(inner_t + b_t) / (total_t + smoothing), exactly.
/// The *outer* thing, a document or a word, is held dense while its tokens are drawn, and the
/// *inner* one is a sparse list. A draw costs the length of that list, and now and then √topics.
class Sampler {
 public:
  /// Keeps `totals` up to date as it draws.
  Sampler(std::vector<float> outer_prior, std::vector<float> inner_prior, std::span<Index> totals,
          double smoothing, std::uint64_t seed);

  /// Draws the tokens of one outer thing; token i belongs to list `inner_of[i]` of `inner`.
  void draw(TopicCountList outer, SparseCounts& inner, std::span<const LocalIndex> inner_of,
            Topic* topics);

 private:
  static constexpr int block = 32;

  void refresh(int topic);
  void shift(int topic, int by);
  int draw_from_prior(float target);
  int redraw(TopicCountList list, int old);

  std::vector<float> outer_prior_;
  std::vector<float> inner_prior_;
  std::span<Index> totals_;
  float smoothing_;
  Random random_;
  std::vector<std::int32_t> outer_;
  /// (outer + a) / (total + smoothing); that times b; and its sums by block and in all. Zeros
  /// follow the masses, since they are read four at a time.
  std::vector<float> factors_;
  std::vector<float> masses_;
  std::vector<double> block_masses_;
  double mass_ = 0;

  RunningSums sums_;
  std::vector<int> touched_;
};

}  // namespace blendspace::methods
