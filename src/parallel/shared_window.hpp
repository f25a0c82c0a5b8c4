#pragma once

#include <memory>

#include "parallel/comm.hpp"

namespace blendspace::parallel {

/// Shared memory through which the ranks of a node pass rows. In each round, every rank writes on a
/// page of its own, all turn the page, and each reads what the others wrote. A page is small enough
/// to stay in the cache, so rows go from one array to another without a copy in main memory.
class Board {
 public:
  static constexpr std::size_t page_bytes = 256 << 10;

  /// Collective. Null if these ranks cannot share memory, as when /dev/shm is too small.
  static std::unique_ptr<Board> open(Comm node);
  Board(const Board&) = delete;
  Board& operator=(const Board&) = delete;
  ~Board();

  std::byte* page_to_write() const { return page(node_.rank(), writing_); }
  /// Collective.
  void turn();
  /// What a rank of the node wrote before the last turn.
  const std::byte* page_of(int rank) const { return page(rank, 1 - writing_); }

 private:
  /// Each rank has two pages, so that it can write the next while a slower one still reads the
  /// last.
  static constexpr std::size_t rank_bytes = 2 * page_bytes;

  Board(Comm node, void* memory) : node_(node), memory_(static_cast<std::byte*>(memory)) {}
  std::byte* page(int rank, std::size_t which) const {
    return memory_ + rank * rank_bytes + which * page_bytes;
  }

  Comm node_;
  std::byte* memory_;
  std::size_t writing_ = 0;
};

}  // namespace blendspace::parallel
