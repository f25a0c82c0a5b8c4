#pragma once

#include <algorithm>
#include <functional>
#include <span>

#include "core/index.hpp"

namespace blendspace {

/// The first index in low..high for which `below` is false; it must be true before and false after.
template <class Below>
Index bisect(Index low, Index high, Below below) {
  while (low < high) {
    const Index middle = low + (high - low) / 2;
    if (below(middle)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

/// For ranges that are sorted by a key. The standard's own versions return a subrange, which the
/// linter's compiler cannot read.

/// The elements with this key.
template <class Range, class Value, class Key = std::identity>
auto with_key(const Range& sorted, const Value& value, Key key = {}) {
  return std::span(std::ranges::lower_bound(sorted, value, {}, key),
                   std::ranges::upper_bound(sorted, value, {}, key));
}

/// Calls `visit` with `most` evenly spaced elements, or with all if there are no more.
template <class Range, class Visit>
void for_each_spaced(const Range& all, std::size_t most, Visit visit) {
  const std::size_t count = std::min(most, all.size());
  for (std::size_t i = 0; i < count; ++i) visit(all[count == most ? i * all.size() / count : i]);
}

/// Keeps the first element of each key.
template <class Container, class Key = std::identity>
void erase_repeats(Container& sorted, Key key = {}) {
  const auto same = [&](const auto& a, const auto& b) {
    return std::invoke(key, a) == std::invoke(key, b);
  };
  sorted.erase(std::unique(sorted.begin(), sorted.end(), same), sorted.end());
}

}  // namespace blendspace
