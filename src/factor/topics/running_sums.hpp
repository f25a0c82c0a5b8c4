#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace blendspace::factor {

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
/// guess wrong at almost every draw.
class RunningSums {
 public:
  explicit RunningSums(std::size_t most_weights) : sums_(most_weights / 4 + 1) {}

  /// Takes `four_from(0)`, `four_from(4)` and so on, in which weights past `count` must be 0.
  /// Returns their total.
  template <class Weights>
  float fill(int count, Weights four_from) {
    const FourFloats zero{};
    FourFloats total{};
    FourFloats* next = sums_.data();
    for (int i = 0; i < count; i += 4) {
      FourFloats x = four_from(i);
      x += picked<0, 4, 0, 6>(zero, x);
      x += picked<0, 0, 5, 5>(zero, x);
      *next++ = total + x;
      total += picked<3, 3, 3, 3>(x, x);
    }
    count_ = count;
    return total[0];
  }

  /// The first weight that takes the sum past `target`, or else the last.
  int place_of(float target) const {
    FourInts passed{};
    for (int i = 0; 4 * i < count_; ++i) passed -= sums_[i] <= target;
    const int place = sum_of(passed);
    return place < count_ ? place : count_ - 1;
  }

  float before(int place) const { return place > 0 ? sums_[(place - 1) / 4][(place - 1) % 4] : 0; }

 private:
  std::vector<FourFloats> sums_;
  int count_ = 0;
};

}  // namespace blendspace::factor
