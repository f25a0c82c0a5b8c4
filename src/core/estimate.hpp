#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

namespace blendspace {

/// A figure, with the bounds within which it would lie for 95 in 100 other samples.
struct Estimate {
  double mean;
  double low;
  double high;
};

inline constexpr double deviations_for_95_percent = 1.96;

/// For independent values from `least` to 1. The spread counts both extremes once more, so that a
/// few equal values do not look certain.
inline Estimate estimate_mean(std::span<const double> values, double least = 0) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double squares = (mean - least) * (mean - least) + (1 - mean) * (1 - mean);
  for (const double value : values) squares += (value - mean) * (value - mean);
  const double reach = deviations_for_95_percent * std::sqrt(squares / (count + 1) / count);
  return {mean, std::max(least, mean - reach), std::min(1.0, mean + reach)};
}

}  // namespace blendspace
