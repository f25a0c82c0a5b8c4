#pragma once

#include <tsl/robin_map.h>

#include <cmath>
#include <limits>
#include <span>
#include <vector>

#include "model/model.hpp"

namespace blendspace::query {

using model::Item;
using model::no_item;
using Vector = std::vector<float>;
/// Its values move as it grows.
template <class T>
using ItemMap = tsl::robin_pg_map<Item, T>;

/// Marks a candidate that cannot be scored, or that is to be left out.
inline constexpr float no_score = std::numeric_limits<float>::quiet_NaN();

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

}  // namespace blendspace::query
