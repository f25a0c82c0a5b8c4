#pragma once

#include <functional>
#include <numeric>

#include "parallel/exchange.hpp"

namespace blendspace::parallel {

/// Links the entries of a partitioned array that this rank needs to the ranks that own them.
/// The constructor and the transfers are collective.
class Halo {
 public:
  /// `wanted` holds global indices in ascending order, or at least by ascending owner.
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
  /// The same, for rows too large to hold twice: it deals with one other rank at a time.
  template <class T>
  void fetch_into(const T* owned, std::size_t width, T* wanted) const {
    const auto before = [](const Counts& counts, int rank) {
      return std::accumulate(counts.begin(), counts.begin() + rank, Index{0});
    };
    const int ranks = comm_.size();
    Buffer<T> packed(std::ranges::max(asked_by_) * width);
    for (int step = 0; step < ranks; ++step) {
      const int to = (comm_.rank() + step) % ranks;
      const int from = (comm_.rank() + ranks - step) % ranks;
      const LocalIndex* asked = asked_.data() + before(asked_by_, to);
      for (Index i = 0; i < asked_by_[to]; ++i)
        std::copy_n(owned + asked[i] * width, width, packed.data() + i * width);
      Counts outgoing(ranks, 0);
      Counts incoming(ranks, 0);
      outgoing[to] = asked_by_[to];
      incoming[from] = wanted_from_[from];
      exchange_bytes(comm_, sizeof(T) * width, packed.data(), outgoing,
                     wanted + before(wanted_from_, from) * width, incoming);
    }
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

  /// For a caller that packs rows itself: the owned rows that the ranks want, in the order of a
  /// *parcel*.
  const Buffer<LocalIndex>& asked() const { return asked_; }
  /// Local. For an array whose owned row i is kept at `places[i]`.
  void renumber_owned(const Buffer<LocalIndex>& places) {
    for (LocalIndex& row : asked_) row = places[row];
  }
  /// Takes the owners' parcels to the ranks that want the rows, and the reverse.
  template <class T>
  void send_parcel(const T* parcel, std::size_t width, T* wanted) const {
    exchange_bytes(comm_, sizeof(T) * width, parcel, asked_by_, wanted, wanted_from_);
  }
  template <class T>
  void return_parcel(const T* wanted, std::size_t width, T* parcel) const {
    exchange_bytes(comm_, sizeof(T) * width, wanted, wanted_from_, parcel, asked_by_);
  }

 private:
  Comm comm_;
  Counts wanted_from_;
  Counts asked_by_;
  Buffer<LocalIndex> asked_;
};

}  // namespace blendspace::parallel
