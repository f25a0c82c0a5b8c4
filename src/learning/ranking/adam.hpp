#pragma once

#include <cmath>
#include <vector>

#include "core/simd.hpp"

namespace blendspace::learning {

/// Kingma and Ba 2015, with their constants.
class Adam {
 public:
  explicit Adam(std::size_t size) : means_(size, 0.0F), squares_(size, 0.0F) {}

  void step(const std::vector<float>& gradient, float rate, std::vector<float>& weights) {
    constexpr float mean_memory = 0.9F;
    constexpr float square_memory = 0.999F;
    constexpr float least_root = 1e-8F;
    // Smaller numbers would be subnormal, and slow.
    constexpr float negligible = 1e-15F;
    ++steps_;
    const float corrected =
        rate * std::sqrt(1 - std::pow(square_memory, steps_)) / (1 - std::pow(mean_memory, steps_));
    simd::dispatch([&](auto /*lanes*/) {
      for (std::size_t i = 0; i < weights.size(); ++i) {
        means_[i] = mean_memory * means_[i] + (1 - mean_memory) * gradient[i];
        squares_[i] = square_memory * squares_[i] + (1 - square_memory) * gradient[i] * gradient[i];
        const float moved =
            weights[i] - corrected * means_[i] / (std::sqrt(squares_[i]) + least_root);
        weights[i] = std::abs(moved) < negligible ? 0 : moved;
      }
    });
  }

 private:
  std::vector<float> means_;
  std::vector<float> squares_;
  float steps_ = 0;
};

}  // namespace blendspace::learning
