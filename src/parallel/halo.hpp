#pragma once

#include <functional>

#include "parallel/exchange.hpp"

namespace blendspace::parallel {

/// Links the entries of a partitioned array that this rank needs to the ranks that own them.
/// The constructor and the transfers are collective.
class Halo {
 public:
  /// `wanted` holds global indices in ascending order.
  Halo(Comm comm, const Partition& owners, std::span<const Index> wanted)
      : comm_(comm), wanted_from_(comm.size(), 0) {
    int owner = 0;
    for (const Index i : wanted) {
      while (i >= owners.end(owner)) ++owner;
      ++wanted_from_[owner];
    }
    asked_by_ = incoming_counts(comm, wanted_from_);
    const Buffer<Index> asked = exchange(comm, wanted.data(), wanted_from_, asked_by_);
    asked_.reserve(asked.size());
    for (const Index i : asked) asked_.push_back(static_cast<LocalIndex>(i - owners.begin()));
  }

  /// The wanted rows of an array with `width` numbers a row, of which `owned` is this rank's part.
  template <class T>
  Buffer<T> fetch(const T* owned, std::size_t width = 1) const {
    Buffer<T> packed(asked_.size() * width);
    for (std::size_t i = 0; i < asked_.size(); ++i) {
      std::copy_n(owned + asked_[i] * width, width, packed.data() + i * width);
    }
    if (comm_.size() == 1) return packed;
    return exchange(comm_, packed.data(), asked_by_, wanted_from_, width);
  }
  StringTable fetch(const StringTable& owned) const {
    StringTable packed;
    for (const LocalIndex i : asked_) packed.push_back(owned[i]);
    return exchange(comm_, packed, asked_by_, wanted_from_);
  }

  /// Combines each rank's values for its wanted rows into the owners' `owned`.
  template <class T, class Combine = std::plus<T>>
  void reduce(const T* wanted, T* owned, std::size_t width = 1, Combine combine = {}) const {
    const Buffer<T> parts = exchange(comm_, wanted, wanted_from_, asked_by_, width);
    for (std::size_t i = 0; i < asked_.size(); ++i) {
      T* row = owned + asked_[i] * width;
      for (std::size_t j = 0; j < width; ++j) row[j] = combine(row[j], parts[i * width + j]);
    }
  }

 private:
  Comm comm_;
  Counts wanted_from_;
  Counts asked_by_;
  Buffer<LocalIndex> asked_;
};

}  // namespace blendspace::parallel
