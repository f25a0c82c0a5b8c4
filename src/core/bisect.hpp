#pragma once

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

}  // namespace blendspace
