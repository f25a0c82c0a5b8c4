#pragma once

#include <algorithm>
#include <cstring>
#include <functional>
#include <span>

#include "core/simd.hpp"
#include "parallel/exchange.hpp"
#include "parallel/nodes.hpp"

namespace blendspace::parallel {

/// Messages that are under way, and the memory that they use. It may serve again and again.
class PendingMessages {
 public:
  /// Local. Lets MPI move the messages on, which it does only while it is being called.
  void progress();

 private:
  friend class Scatter;
  Buffer<std::byte> outgoing_;
  Buffer<std::byte> incoming_;
  std::vector<MPI_Request> requests_;
};

/// Takes some rows from the ranks that hold them to those that want them, or in reverse, as PETSc's
/// VecScatter does. It lists only this rank's peers, so its cost does not grow with the others.
class Scatter {
 public:
  enum class Direction { forward, reverse };
  /// Copy the listed rows of an array to consecutive bytes, and take them from such.
  using Pack = std::function<void(std::span<const LocalIndex> rows, std::byte* to)>;
  using Unpack = std::function<void(std::span<const LocalIndex> rows, const std::byte* from)>;

  /// A row that this rank wants: who holds it, under which number, and where it goes here.
  struct WantedRow {
    int holder;
    LocalIndex place;
    Index row;
  };

  /// Collective. `to_held` is given the rows that the ranks want of this one, and says where each
  /// lies. `stays_on_node` is true if no rank's holders are on another node.
  Scatter(Comm comm, std::span<const WantedRow> wanted, bool stays_on_node,
          const std::function<Buffer<LocalIndex>(const Buffer<Index>&)>& to_held);

  /// Collective. Takes the rows one way, through shared memory where it can.
  void pass(Direction direction, std::size_t row_bytes, const Pack& pack,
            const Unpack& unpack) const;

  /// Collective. The same by messages and in two halves, with time for other work between them.
  void send(Direction direction, std::size_t row_bytes, const Pack& pack,
            PendingMessages& pending) const;
  void receive(Direction direction, std::size_t row_bytes, const Unpack& unpack,
               PendingMessages& pending) const;

  /// Collective. The wanted strings, each of which is for the place in `places()`.
  StringTable fetch(const StringTable& held) const;
  const Buffer<LocalIndex>& places() const { return wanting_.rows; }

  /// Local. For an array whose row i has moved to `places[i]`.
  void renumber_held(std::span<const LocalIndex> places) {
    for (LocalIndex& row : holding_.rows) row = places[row];
  }

 private:
  struct Peer {
    int rank;
    std::size_t first;
    std::size_t count;
  };
  /// This rank's part at one end of the scatter.
  struct End {
    void list_peers(const Counts& counts);
    Counts counts(Comm comm) const;
    /// Part `round` of `rounds` of the rows that are shared with a peer.
    std::span<const LocalIndex> slice(const Peer& peer, std::size_t round = 0,
                                      std::size_t rounds = 1) const;

    /// Grouped by peer.
    Buffer<LocalIndex> rows;
    std::vector<Peer> peers;
    /// The most rows that a rank of this node has at this end, without its own.
    std::size_t most_on_node = 0;
  };
  const End& start(Direction direction) const {
    return direction == Direction::forward ? holding_ : wanting_;
  }
  const End& finish(Direction direction) const {
    return direction == Direction::forward ? wanting_ : holding_;
  }
  void pass_to_self(Direction direction, std::size_t row_bytes, const Pack& pack,
                    const Unpack& unpack) const;
  void pass_by_window(Direction direction, std::size_t row_bytes, std::size_t page_rows,
                      const Pack& pack, const Unpack& unpack) const;

  Comm comm_;
  const Nodes* nodes_;
  SharedWindow* window_ = nullptr;
  End holding_;
  End wanting_;
};

/// The rest is how a Scatter gets at the rows of an array.

/// `width` numbers of every `stride`.
template <class T>
struct StridedRows {
  T* data;
  std::size_t width;
  std::size_t stride = width;

  std::size_t bytes() const { return width * sizeof(T); }
  /// Some of the numbers of each row.
  StridedRows columns(std::size_t first, std::size_t count) const {
    return {data + first, count, stride};
  }

  /// Calls `visit(row, its position in the list, the width)`. The usual widths are constants, for
  /// which the compiler makes much shorter loops.
  template <class Visit>
  void for_each(std::span<const LocalIndex> listed, Visit visit) const {
    const auto walk = [&](auto known_width) {
      constexpr std::size_t ahead = 32;
      for (std::size_t i = 0; i < listed.size(); ++i) {
        __builtin_prefetch(data + listed[std::min(i + ahead, listed.size() - 1)] * stride);
        visit(data + listed[i] * stride, i, known_width);
      }
    };
    if (width == 1) return walk(std::integral_constant<std::size_t, 1>());
    if constexpr (std::is_floating_point_v<T>) {
      if (width == simd::lanes) {
        return simd::dispatch(
            [&](auto /*registers*/) { walk(std::integral_constant<std::size_t, simd::lanes>()); });
      }
    }
    walk(width);
  }
};

template <class T>
Scatter::Pack packing(StridedRows<T> rows) {
  return [=](std::span<const LocalIndex> listed, std::byte* to) {
    rows.for_each(listed, [=](const T* row, std::size_t i, auto width) {
      std::memcpy(to + i * width * sizeof(T), row, width * sizeof(T));
    });
  };
}

template <class T>
Scatter::Unpack overwriting(StridedRows<T> rows) {
  return [=](std::span<const LocalIndex> listed, const std::byte* from) {
    rows.for_each(listed, [=](T* row, std::size_t i, auto width) {
      std::memcpy(static_cast<void*>(row), from + i * width * sizeof(T), width * sizeof(T));
    });
  };
}

template <class T, class Combine>
Scatter::Unpack combining(StridedRows<T> rows, Combine combine) {
  return [=](std::span<const LocalIndex> listed, const std::byte* from) {
    rows.for_each(listed, [=](T* __restrict row, std::size_t i, auto width) {
      const T* __restrict arrived = reinterpret_cast<const T*>(from) + i * width;
      for (std::size_t j = 0; j < width; ++j) row[j] = combine(row[j], arrived[j]);
    });
  };
}

/// The same, where a row is overwritten the first time, and marked in `has_begun`.
template <class T, class Combine>
Scatter::Unpack gathering(StridedRows<T> rows, Combine combine, Buffer<std::uint8_t>& has_begun) {
  return [=, &has_begun](std::span<const LocalIndex> listed, const std::byte* from) {
    rows.for_each(listed, [&](T* __restrict row, std::size_t i, auto width) {
      const T* __restrict arrived = reinterpret_cast<const T*>(from) + i * width;
      const bool is_first = std::exchange(has_begun[listed[i]], 1) == 0;
      for (std::size_t j = 0; j < width; ++j)
        row[j] = is_first ? arrived[j] : static_cast<T>(combine(row[j], arrived[j]));
    });
  };
}

}  // namespace blendspace::parallel
