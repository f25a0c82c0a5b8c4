#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "model/model.hpp"

namespace blendspace::query {

using model::Item;
using model::no_item;
using Vector = std::vector<float>;

/// Marks a candidate that cannot be scored, or that is to be left out.
inline constexpr float no_score = std::numeric_limits<float>::quiet_NaN();

/// A result, or with `score` as its weight one part of a question.
struct Scored {
  Item item;
  double score;
};

inline double dot(std::span<const float> a, std::span<const float> b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += static_cast<double>(a[i]) * b[i];
  return sum;
}

inline double norm(std::span<const float> a) { return std::sqrt(dot(a, a)); }

inline void add_scaled(double factor, std::span<const float> from, Vector& to) {
  for (std::size_t i = 0; i < to.size(); ++i) to[i] += static_cast<float>(factor * from[i]);
}

/// Zeros stay zeros.
inline Vector unit(Vector a) {
  const double length = norm(a);
  for (float& x : a) x = length > 0 ? static_cast<float>(x / length) : 0;
  return a;
}

/// Keeps the best `top` of what it is offered. Ties go to the earlier item, and so to the first
/// label.
class Best {
 public:
  explicit Best(Index top) : top_(top) {}

  bool admits(double score) const { return score >= floor_; }

  void offer(Item item, double score) {
    if (!admits(score)) return;
    kept_.push_back({item, score});
    if (std::ssize(kept_) / 2 > top_) trim();
  }
  std::vector<Scored> take() {
    trim();
    return std::move(kept_);
  }

 private:
  void trim() {
    std::ranges::sort(kept_, [](const Scored& a, const Scored& b) {
      return a.score != b.score ? a.score > b.score : a.item < b.item;
    });
    if (std::ssize(kept_) < top_) return;
    kept_.resize(top_);
    floor_ = kept_.back().score;
  }

  Index top_;
  double floor_ = -std::numeric_limits<double>::infinity();
  std::vector<Scored> kept_;
};

}  // namespace blendspace::query
