#include <algorithm>
#include <cmath>
#include <unsupported/Eigen/SpecialFunctions>

#include "methods/topics/topics.hpp"

namespace blendspace::methods {
namespace {

/// Most of a sampler's counts are small whole numbers, for which a short loop is quicker.
bool is_small_whole(double n) { return n < 12 && n == std::floor(n); }

double log_rising(double x, double n) {
  if (!is_small_whole(n)) return std::lgamma(x + n) - std::lgamma(x);
  double product = 1;
  for (int i = 0; i < static_cast<int>(n); ++i) product *= x + i;
  return std::log(product);
}

double log_rising_slope(double x, double n) {
  if (!is_small_whole(n)) return digamma(x + n) - digamma(x);
  double sum = 0;
  for (int i = 0; i < static_cast<int>(n); ++i) sum += 1 / (x + i);
  return sum;
}

}  // namespace

double digamma(double x) { return Eigen::numext::digamma(x); }

double Prior::evidence(parallel::Comm comm, const CountTable& counts) const {
  double total = 0;
  counts.for_each_count([&](std::size_t c, double n) { total += log_rising(values[c], n); });
  counts.for_each_total([&, whole = sum()](double n) { total -= log_rising(whole, n); });
  return comm.sum(total);
}

void Prior::learn(parallel::Comm comm, const CountTable& counts) {
  if (is_fixed) return;
  std::vector<double> slopes(values.size() + 1, 0.0);
  counts.for_each_count(
      [&](std::size_t c, double n) { slopes[c] += log_rising_slope(values[c], n); });
  counts.for_each_total(
      [&, whole = sum()](double n) { slopes.back() += log_rising_slope(whole, n); });
  comm.reduce_in_place(slopes);
  // The floor lets a topic that has lost its tokens win some back.
  for (std::size_t c = 0; c < values.size(); ++c)
    values[c] = std::clamp(values[c] * slopes[c] / (repeats * slopes.back()), 1e-4, highest);
}

}  // namespace blendspace::methods
