#include "svd/block/filter.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace blendspace::svd {

std::vector<double> ChebyshevFilter::roots() const {
  if (is_plain()) return {0};
  std::vector<double> roots;
  for (int i = degree - 1; i >= 0; --i)
    roots.push_back(cut * (1 + std::cos(std::numbers::pi * (i + 0.5) / degree)) / 2);
  // Leja's order: each next root is the farthest from those before it.
  for (auto next = roots.begin() + 1; next != roots.end(); ++next) {
    const auto distance = [&](double root) {
      double product = 1;
      for (auto before = roots.begin(); before != next; ++before)
        product *= std::abs(root - *before) / cut;
      return product;
    };
    std::iter_swap(next, std::ranges::max_element(next, roots.end(), {}, distance));
  }
  return roots;
}

double ChebyshevFilter::scale() const {
  return is_plain() ? 1 : 4 / cut * std::pow(0.5, 1.0 / degree);
}

double ChebyshevFilter::growth(double eigenvalue) const {
  return std::acosh(std::max(1.0, 2 * eigenvalue / cut - 1));
}

double ChebyshevFilter::eigenvalue(double filtered) const {
  if (is_plain()) return filtered;
  return cut * (1 + std::cosh(std::acosh(std::max(1.0, filtered)) / degree)) / 2;
}

double ChebyshevFilter::relative_residual(double filtered, double residual) const {
  const double above_the_rest = is_plain() ? filtered : filtered - 1;
  return above_the_rest > 0 ? residual / above_the_rest : std::numeric_limits<double>::infinity();
}

}  // namespace blendspace::svd
