#pragma once

#include <memory>
#include <vector>

#include "parallel/comm.hpp"

namespace blendspace::parallel {

/// Shared memory through which the ranks of a node pass rows. In each round, every rank writes on a
/// page of its own, all turn the page, and each reads what the others wrote. A page is small enough
/// to stay in the cache, so rows go from one array to another without a copy in main memory.
class Board {
 public:
  static constexpr std::size_t page_bytes = 256 << 10;

  /// Collective. Null if MPI cannot share memory between these ranks.
  static std::unique_ptr<Board> open(Comm node);
  Board(const Board&) = delete;
  Board& operator=(const Board&) = delete;
  /// Collective.
  ~Board();

  std::byte* page_to_write() const { return pages_[node_.rank()] + writing_ * page_bytes; }
  /// Collective.
  void turn();
  /// What a rank of the node wrote before the last turn.
  const std::byte* page_of(int rank) const { return pages_[rank] + (1 - writing_) * page_bytes; }

 private:
  Board(Comm node, MPI_Win window);

  Comm node_;
  MPI_Win window_;
  /// Each rank has two, so that it can write the next while a slower one still reads the last.
  std::vector<std::byte*> pages_;
  std::size_t writing_ = 0;
};

}  // namespace blendspace::parallel
