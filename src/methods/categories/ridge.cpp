#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/error.hpp"
#include "methods/categories/training.hpp"

namespace blendspace::methods {

linalg::Panel<float> solve_ridge(svd::Gram<float>& gram, double penalty, linalg::Panel<float> right,
                                 double tolerance) {
  using Panel = linalg::Panel<float>;
  using linalg::lanes;
  using PerLane = std::array<double, lanes>;
  // Steps grow with the square root of the documents' count, and a billion need about this many.
  constexpr int most_steps = 100'000;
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
    if (!std::isfinite(std::accumulate(size.begin(), size.end(), 0.0))) break;
    if (std::ranges::count(ratio, 0.0F) == lanes) return solution;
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
  fail<NotConverged>(
      "the categoriser's ridge regression did not converge; prune rare terms with --min-degree, or "
      "train on fewer documents");
}

}  // namespace blendspace::methods
