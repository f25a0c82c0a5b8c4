#pragma once

#include <functional>
#include <optional>

#include "parallel/scatter.hpp"

namespace blendspace::parallel {

/// Links the rows of a partitioned array that this rank needs to the ranks that own them.
///
/// A row crosses the network once for each node that wants it, however many of the node's ranks do.
/// It goes to one of them, its *aggregator*, which relays it to the others through shared memory.
/// On the way back, the aggregator combines what they have for it.
///
/// The constructor and the transfers are collective.
class Halo {
 public:
  /// `wanted` holds global rows, in any order.
  Halo(Comm comm, const Partition& owners, std::span<const Index> wanted);

  /// The wanted rows of an array with `width` numbers a row, of which `owned` is this rank's part.
  template <class T>
  Buffer<T> fetch(const T* owned, std::size_t width = 1) const {
    Buffer<T> wanted(wanted_count_ * width);
    fetch_into(owned, width, wanted.data());
    return wanted;
  }
  template <class T>
  void fetch_into(const T* owned, std::size_t width, T* wanted) const;
  StringTable fetch(const StringTable& owned) const;

  /// Combines each rank's values for its wanted rows into the owners' `owned`.
  template <class T, class Combine = std::plus<T>>
  void reduce(const T* wanted, T* owned, std::size_t width = 1, Combine combine = {}) const;

  /// Local. For arrays whose owned row i has moved to `places[i]`.
  void renumber_owned(std::span<const LocalIndex> places);

  template <class T>
  class Transfer;

 private:
  /// Wider rows travel in parts, which bounds the memory that messages and aggregators need.
  template <class T, class Visit>
  void for_each_part(std::size_t width, Visit visit) const {
    constexpr std::size_t widest_bytes = 128;
    const std::size_t part = far_ ? (widest_bytes + sizeof(T) - 1) / sizeof(T) : width;
    for (std::size_t first = 0; first < width; first += part)
      visit(first, std::min(part, width - first));
  }

  std::size_t wanted_count_;
  /// The rows that this rank receives from other nodes in a fetch.
  std::size_t aggregated_ = 0;
  /// From owners on this node; from aggregators; and to those from owners on other nodes.
  std::optional<Scatter> near_;
  std::optional<Scatter> relay_;
  std::optional<Scatter> far_;
};

/// A Halo's transfers in two halves each, so that work can go on while rows are on the network. Its
/// memory serves for many. All but `progress` is collective.
template <class T>
class Halo::Transfer {
 public:
  /// Afterwards, the rows whose owners are on this node have arrived.
  void begin_fetch(const Halo& halo, StridedRows<const T> owned, StridedRows<T> wanted) {
    if (halo.far_)
      halo.far_->send(Scatter::Direction::forward, owned.bytes(), packing(owned), pending_);
    halo.near_->pass(Scatter::Direction::forward, owned.bytes(), packing(owned),
                     overwriting(wanted));
  }
  void end_fetch(const Halo& halo, StridedRows<T> wanted) {
    if (!halo.far_) return;
    const StridedRows<T> relayed = room_to_relay(halo, wanted.width);
    halo.far_->receive(Scatter::Direction::forward, wanted.bytes(), overwriting(relayed), pending_);
    halo.relay_->pass(Scatter::Direction::forward, wanted.bytes(), packing(relayed),
                      overwriting(wanted));
  }

  /// The rows whose owners are on other nodes must be final. The others may change until the end.
  template <class Combine = std::plus<T>>
  void begin_reduce(const Halo& halo, StridedRows<const T> wanted, Combine combine = {}) {
    if (!halo.far_) return;
    const StridedRows<T> relayed = room_to_relay(halo, wanted.width);
    has_begun_.assign(halo.aggregated_, 0);
    halo.relay_->pass(Scatter::Direction::reverse, wanted.bytes(), packing(wanted),
                      gathering(relayed, combine, has_begun_));
    halo.far_->send(Scatter::Direction::reverse, wanted.bytes(), packing(relayed), pending_);
  }
  template <class Combine = std::plus<T>>
  void end_reduce(const Halo& halo, StridedRows<const T> wanted, StridedRows<T> owned,
                  Combine combine = {}) {
    halo.near_->pass(Scatter::Direction::reverse, owned.bytes(), packing(wanted),
                     combining(owned, combine));
    if (halo.far_)
      halo.far_->receive(Scatter::Direction::reverse, owned.bytes(), combining(owned, combine),
                         pending_);
  }

  /// To be called every so often between the halves.
  void progress() { pending_.progress(); }

 private:
  StridedRows<T> room_to_relay(const Halo& halo, std::size_t width) {
    relayed_.resize(halo.aggregated_ * width);
    return {relayed_.data(), width};
  }

  PendingMessages pending_;
  Buffer<T> relayed_;
  Buffer<std::uint8_t> has_begun_;
};

template <class T>
void Halo::fetch_into(const T* owned, std::size_t width, T* wanted) const {
  static_assert(std::is_trivially_copyable_v<T>);
  Transfer<T> transfer;
  for_each_part<T>(width, [&](std::size_t first, std::size_t count) {
    const StridedRows<T> to = StridedRows<T>{wanted, width}.columns(first, count);
    transfer.begin_fetch(*this, StridedRows<const T>{owned, width}.columns(first, count), to);
    transfer.end_fetch(*this, to);
  });
}

template <class T, class Combine>
void Halo::reduce(const T* wanted, T* owned, std::size_t width, Combine combine) const {
  Transfer<T> transfer;
  for_each_part<T>(width, [&](std::size_t first, std::size_t count) {
    const StridedRows<const T> from = StridedRows<const T>{wanted, width}.columns(first, count);
    transfer.begin_reduce(*this, from, combine);
    transfer.end_reduce(*this, from, StridedRows<T>{owned, width}.columns(first, count), combine);
  });
}

}  // namespace blendspace::parallel
