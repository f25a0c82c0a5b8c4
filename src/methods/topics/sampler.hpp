#pragma once

#include "core/random.hpp"
#include "methods/topics/running_sums.hpp"
#include "methods/topics/sparse_counts.hpp"

#include <cstdint>
#include <span>
#include <vector>

namespace blendspace::methods {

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
