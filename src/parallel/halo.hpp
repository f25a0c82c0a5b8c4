#pragma once

#include <functional>
#include <optional>

#include "parallel/rows.hpp"

namespace blendspace::parallel {

/// Links the rows of a partitioned array that this rank needs to the ranks that own them.
///
/// A row crosses the network once for each node that wants it, however many of the node's ranks do.
/// It goes to one of them, its *steward*, which relays it to the others through shared memory. On
/// the way back, the steward combines what they have for it.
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

  /// Local. For arrays whose row i has moved to `places[i]`.
  void renumber_owned(std::span<const LocalIndex> places);
  void renumber_wanted(std::span<const LocalIndex> places);

  /// Whether the ranks are on several nodes.
  bool spans_nodes() const { return far_.has_value(); }
  /// The rows that this rank receives from other nodes in a fetch.
  std::size_t stewarded() const { return stewarded_; }

  template <class T>
  class Trip;

 private:
  /// Wider rows travel in parts, which bounds the memory that messages and stewards need.
  template <class T, class Visit>
  void for_each_part(std::size_t width, Visit visit) const {
    constexpr std::size_t widest_bytes = 128;
    const std::size_t part = spans_nodes() ? (widest_bytes + sizeof(T) - 1) / sizeof(T) : width;
    for (std::size_t first = 0; first < width; first += part)
      visit(first, std::min(part, width - first));
  }

  std::size_t wanted_count_;
  std::size_t stewarded_ = 0;
  /// From owners on this node; from stewards; and to those from owners on other nodes.
  std::optional<Leg> near_;
  std::optional<Leg> relay_;
  std::optional<Leg> far_;
};

/// A Halo's transfers in two halves each, so that work can go on while rows are on the network. Its
/// memory serves for many. All but `progress` is collective.
template <class T>
class Halo::Trip {
 public:
  /// Afterwards, the rows whose owners are on this node have arrived.
  void begin_fetch(const Halo& halo, Rows<const T> owned, Rows<T> wanted) {
    if (halo.far_) halo.far_->send(Leg::Way::out, owned.bytes(), packing(owned), flight_);
    halo.near_->pass(Leg::Way::out, owned.bytes(), packing(owned), overwriting(wanted));
  }
  void end_fetch(const Halo& halo, Rows<T> wanted) {
    if (!halo.far_) return;
    const Rows<T> relayed = room_to_relay(halo, wanted.width);
    halo.far_->receive(Leg::Way::out, wanted.bytes(), overwriting(relayed), flight_);
    halo.relay_->pass(Leg::Way::out, wanted.bytes(), packing(relayed), overwriting(wanted));
  }

  /// The rows whose owners are on other nodes must be final. The others may change until the end.
  template <class Combine = std::plus<T>>
  void begin_reduce(const Halo& halo, Rows<const T> wanted, Combine combine = {}) {
    if (!halo.far_) return;
    const Rows<T> relayed = room_to_relay(halo, wanted.width);
    has_begun_.assign(halo.stewarded_, 0);
    halo.relay_->pass(Leg::Way::back, wanted.bytes(), packing(wanted),
                      gathering(relayed, combine, has_begun_));
    halo.far_->send(Leg::Way::back, wanted.bytes(), packing(relayed), flight_);
  }
  template <class Combine = std::plus<T>>
  void end_reduce(const Halo& halo, Rows<const T> wanted, Rows<T> owned, Combine combine = {}) {
    halo.near_->pass(Leg::Way::back, owned.bytes(), packing(wanted), combining(owned, combine));
    if (halo.far_)
      halo.far_->receive(Leg::Way::back, owned.bytes(), combining(owned, combine), flight_);
  }

  /// To be called every so often between the halves.
  void progress() { flight_.progress(); }

 private:
  Rows<T> room_to_relay(const Halo& halo, std::size_t width) {
    relayed_.resize(halo.stewarded_ * width);
    return {relayed_.data(), width};
  }

  Flight flight_;
  Buffer<T> relayed_;
  Buffer<std::uint8_t> has_begun_;
};

template <class T>
void Halo::fetch_into(const T* owned, std::size_t width, T* wanted) const {
  static_assert(std::is_trivially_copyable_v<T>);
  Trip<T> trip;
  for_each_part<T>(width, [&](std::size_t first, std::size_t count) {
    const Rows<T> to = Rows<T>{wanted, width}.columns(first, count);
    trip.begin_fetch(*this, Rows<const T>{owned, width}.columns(first, count), to);
    trip.end_fetch(*this, to);
  });
}

template <class T, class Combine>
void Halo::reduce(const T* wanted, T* owned, std::size_t width, Combine combine) const {
  Trip<T> trip;
  for_each_part<T>(width, [&](std::size_t first, std::size_t count) {
    const Rows<const T> from = Rows<const T>{wanted, width}.columns(first, count);
    trip.begin_reduce(*this, from, combine);
    trip.end_reduce(*this, from, Rows<T>{owned, width}.columns(first, count), combine);
  });
}

}  // namespace blendspace::parallel
