#pragma once

#include <functional>
#include <span>

#include "parallel/exchange.hpp"
#include "parallel/nodes.hpp"

namespace blendspace::parallel {

/// Messages that are under way, and the memory that they use. It may serve again and again.
class Flight {
 public:
  /// Local. Lets MPI move the messages on, which it does only while it is being called.
  void progress();

 private:
  friend class Leg;
  Buffer<std::byte> outgoing_;
  Buffer<std::byte> incoming_;
  std::vector<MPI_Request> requests_;
};

/// One hop of some rows, from the ranks that hold them to those that want them, or back. It lists
/// only the ranks that this one deals with, so its cost does not grow with the others.
class Leg {
 public:
  enum class Way { out, back };
  /// Copy the listed rows of an array to consecutive bytes, and take them from such.
  using Pack = std::function<void(std::span<const LocalIndex> rows, std::byte* to)>;
  using Unpack = std::function<void(std::span<const LocalIndex> rows, const std::byte* from)>;

  /// A row that this rank wants: who holds it, under which number, and where it goes here.
  struct Wish {
    int holder;
    LocalIndex place;
    Index row;
  };

  /// Collective. `to_held` is given the rows that the ranks want of this one, and says where each
  /// lies. `stays_on_node` is true if no rank's holders are on another node.
  Leg(Comm comm, std::span<const Wish> wishes, bool stays_on_node,
      const std::function<Buffer<LocalIndex>(const Buffer<Index>&)>& to_held);

  /// Collective. Takes the rows one way, through shared memory where it can.
  void pass(Way way, std::size_t row_bytes, const Pack& pack, const Unpack& unpack) const;

  /// Collective. The same by messages and in two halves, with time for other work between them.
  void send(Way way, std::size_t row_bytes, const Pack& pack, Flight& flight) const;
  void receive(Way way, std::size_t row_bytes, const Unpack& unpack, Flight& flight) const;

  /// Collective. The wanted strings, each of which is for the place in `places()`.
  StringTable fetch(const StringTable& held) const;
  const Buffer<LocalIndex>& places() const { return wanting_.rows; }

  /// Local. For an array whose row i has moved to `places[i]`.
  void renumber_held(std::span<const LocalIndex> places) { holding_.renumber(places); }
  void renumber_wanted(std::span<const LocalIndex> places) { wanting_.renumber(places); }

 private:
  struct Peer {
    int rank;
    std::size_t first;
    std::size_t count;
  };
  /// This rank's part at one end of the leg.
  struct End {
    void list_peers(const Counts& counts);
    Counts counts(Comm comm) const;
    /// Part `round` of `rounds` of the rows that are shared with a peer.
    std::span<const LocalIndex> slice(const Peer& peer, std::size_t round = 0,
                                      std::size_t rounds = 1) const;
    void renumber(std::span<const LocalIndex> places);

    /// Grouped by peer.
    Buffer<LocalIndex> rows;
    std::vector<Peer> peers;
    /// The most rows that a rank of this node has at this end, without its own.
    std::size_t most_on_node = 0;
  };
  const End& start(Way way) const { return way == Way::out ? holding_ : wanting_; }
  const End& finish(Way way) const { return way == Way::out ? wanting_ : holding_; }
  void pass_to_self(Way way, std::size_t row_bytes, const Pack& pack, const Unpack& unpack) const;
  void pass_by_board(Way way, std::size_t row_bytes, std::size_t page_rows, const Pack& pack,
                     const Unpack& unpack) const;

  Comm comm_;
  const Nodes* nodes_;
  Board* board_ = nullptr;
  End holding_;
  End wanting_;
};

}  // namespace blendspace::parallel
