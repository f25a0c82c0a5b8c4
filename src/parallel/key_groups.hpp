#pragma once

#include <optional>
#include <span>

#include "parallel/exchange.hpp"

namespace blendspace::parallel {

/// Items on any ranks, grouped by a hash. A rank sends one value for each of its distinct keys, so
/// a group of any size burdens no rank.
class KeyGroups {
 public:
  /// Collective. `keys` has one for each of this rank's items, and their bits must be well mixed.
  KeyGroups(Comm comm, std::span<const std::uint64_t> keys);

  /// The groups that this rank has an item of, numbered from 0.
  std::size_t size() const { return size_; }
  LocalIndex of(std::size_t item) const { return of_item_[item]; }

  /// Collective. Combines the ranks' values for each group, and gives all of them the result.
  template <class T, class Combine>
  void combine(Buffer<T>& by_group, Combine combine) const {
    if (!route_) return;
    Buffer<T> arrived = route_->send(by_group);
    Buffer<T> totals;
    for (std::size_t i = 0; i < arrived.size(); ++i) {
      if (of_arrival_[i] == totals.size()) {
        totals.push_back(arrived[i]);
      } else {
        totals[of_arrival_[i]] = combine(totals[of_arrival_[i]], arrived[i]);
      }
    }
    for (std::size_t i = 0; i < arrived.size(); ++i) arrived[i] = totals[of_arrival_[i]];
    by_group = route_->reply(arrived);
  }

 private:
  std::size_t size_ = 0;
  /// Both number the keys in the order in which they first appear.
  Buffer<LocalIndex> of_item_;
  Buffer<LocalIndex> of_arrival_;
  std::optional<Route> route_;
};

}  // namespace blendspace::parallel
