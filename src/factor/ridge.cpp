#include "factor/ridge.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace blendspace::factor {

linalg::Panel<float> solve_ridge(linalg::Gram<float>& gram, double penalty,
                                 linalg::Panel<float> right, double tolerance) {
  using Panel = linalg::Panel<float>;
  using linalg::lanes;
  using PerLane = std::array<double, lanes>;
  constexpr int most_steps = 200;
  const auto products = [&](const Panel& a, const Panel& b) {
    PerLane sums{};
    for (std::size_t at = 0; at < a.size(); at += lanes) {
      for (int l = 0; l < lanes; ++l) sums[l] += a[at + l] * b[at + l];
    }
    gram.matrix().comm.reduce_in_place(sums);
    return sums;
  };
  Panel& residual = right;
  Panel solution(right.size(), 0.0F);
  Panel direction = residual;
  const PerLane first = products(residual, residual);
  PerLane size = first;
  for (int step = 0; step < most_steps; ++step) {
    const Panel image = gram.polynomial(direction, std::array{-penalty}, 1);
    const PerLane curvature = products(direction, image);
    std::array<float, lanes> ratio{};
    for (int l = 0; l < lanes; ++l)
      ratio[l] = size[l] > tolerance * tolerance * first[l]
                     ? static_cast<float>(size[l] / curvature[l])
                     : 0;
    if (std::ranges::count(ratio, 0.0F) == lanes) break;
    for (std::size_t at = 0; at < image.size(); at += lanes) {
      for (int l = 0; l < lanes; ++l) {
        solution[at + l] += ratio[l] * direction[at + l];
        residual[at + l] -= ratio[l] * image[at + l];
      }
    }
    const PerLane last = std::exchange(size, products(residual, residual));
    for (int l = 0; l < lanes; ++l)
      ratio[l] = ratio[l] != 0 ? static_cast<float>(size[l] / last[l]) : 0;
    for (std::size_t at = 0; at < image.size(); at += lanes) {
      for (int l = 0; l < lanes; ++l)
        direction[at + l] = residual[at + l] + ratio[l] * direction[at + l];
    }
  }
  return solution;
}

}  // namespace blendspace::factor
