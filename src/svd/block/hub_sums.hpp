#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "core/index.hpp"
#include "core/simd.hpp"

namespace blendspace::linalg {

/// Takes the hubs' sums out of a panel after each run of lines, so that they restart from 0.
template <class T>
class HubSums {
 public:
  HubSums(const std::vector<LocalIndex>& hubs, T* panel)
      : hubs_(hubs), panel_(panel), sums_(hubs.size() * simd::lanes, 0.0) {}

  /// Calls `add(count)` for successive parts of so many lines.
  template <class Add>
  void in_runs(std::size_t lines, Add add) {
    while (lines > 0) {
      const std::size_t count = std::min(lines, run_ - added_);
      add(count);
      lines -= count;
      added_ = (added_ + count) % run_;
      if (added_ == 0) for_each([](T& entry, double& sum) { sum += std::exchange(entry, T{0}); });
    }
  }
  void put_back() {
    for_each([](T& entry, double sum) { entry = static_cast<T>(entry + sum); });
  }

 private:
  template <class Visit>
  void for_each(Visit visit) {
    for (std::size_t h = 0; h < hubs_.size(); ++h) {
      for (int l = 0; l < simd::lanes; ++l)
        visit(panel_[std::size_t{hubs_[h]} * simd::lanes + l], sums_[h * simd::lanes + l]);
    }
  }

  const std::vector<LocalIndex>& hubs_;
  T* panel_;
  std::vector<double> sums_;
  /// Longer where hubs are many, so that visiting them stays a small part of the work.
  std::size_t run_ = std::max<std::size_t>(4096, 8 * hubs_.size());
  std::size_t added_ = 0;
};

}  // namespace blendspace::linalg
