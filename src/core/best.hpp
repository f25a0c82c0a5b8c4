#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "core/index.hpp"

namespace blendspace {

/// A result, or with `score` as its weight one part of a question.
struct Scored {
  Index item;
  double score;
};

/// Keeps the best `top` of what it is offered. Ties go to the earlier item, and so to the first
/// label.
class Best {
 public:
  explicit Best(Index top) : top_(top) {}

  bool admits(double score) const { return score >= floor_; }
  double floor() const { return floor_; }
  /// How many `take` would give.
  Index size() const { return std::min(top_, std::ssize(kept_)); }

  void offer(Index item, double score) {
    if (!admits(score)) return;
    kept_.push_back({item, score});
    if (std::ssize(kept_) / 2 > top_) trim();
  }
  std::vector<Scored> take() {
    trim();
    std::ranges::sort(kept_, is_better);
    return std::move(kept_);
  }

 private:
  static bool is_better(const Scored& a, const Scored& b) {
    return a.score != b.score ? a.score > b.score : a.item < b.item;
  }

  void trim() {
    if (std::ssize(kept_) < top_) return;
    std::ranges::nth_element(kept_, kept_.begin() + (top_ - 1), is_better);
    kept_.resize(top_);
    floor_ = kept_.back().score;
  }

  Index top_;
  double floor_ = -std::numeric_limits<double>::infinity();
  std::vector<Scored> kept_;
};

}  // namespace blendspace
