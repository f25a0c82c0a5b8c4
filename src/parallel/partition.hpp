#pragma once

#include <algorithm>
#include <vector>

#include "parallel/comm.hpp"

namespace blendspace::parallel {

/// Contiguous ranges of 0..total, one for each rank in order. A range may be empty.
class Partition {
 public:
  Partition() = default;

  /// Local. Ranges of nearly equal length.
  static Partition even(Comm comm, Index total) {
    Partition result(comm);
    for (int r = 1; r <= comm.size(); ++r) {
      result.starts_.push_back(static_cast<Index>(static_cast<__int128>(total) * r / comm.size()));
    }
    return result;
  }
  /// Collective.
  static Partition from_local_size(Comm comm, Index size) {
    Partition result(comm);
    for (const Index count : comm.all_gather(std::vector{size})) {
      result.starts_.push_back(result.starts_.back() + count);
    }
    return result;
  }

  Index total() const { return starts_.back(); }
  Index begin(int rank) const { return starts_[rank]; }
  Index end(int rank) const { return starts_[rank + 1]; }
  /// This rank's range.
  Index begin() const { return begin(rank_); }
  Index end() const { return end(rank_); }
  Index size() const { return end() - begin(); }
  bool owns(Index i) const { return i >= begin() && i < end(); }
  int owner(Index i) const {
    return static_cast<int>(std::upper_bound(starts_.begin(), starts_.end(), i) - starts_.begin()) -
           1;
  }
  bool operator==(const Partition&) const = default;

 private:
  explicit Partition(Comm comm) : starts_{0}, rank_(comm.rank()) {}

  std::vector<Index> starts_{0, 0};
  int rank_ = 0;
};

}  // namespace blendspace::parallel
