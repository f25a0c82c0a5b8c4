#pragma once

#include <memory>

#include "parallel/comm.hpp"

namespace blendspace::parallel {

/// Double-buffered shared memory through which the ranks of a node pass rows. In each round, every
/// rank writes on a page of its own, all flip their pages, and each reads what the others wrote. A
/// page stays in the cache, so rows go from one array to another without a copy in main memory.
class SharedWindow {
 public:
  static constexpr std::size_t page_bytes = 256 << 10;

  /// Collective. Null if these ranks cannot share memory, as when /dev/shm is too small.
  static std::unique_ptr<SharedWindow> open(Comm node);
  SharedWindow(const SharedWindow&) = delete;
  SharedWindow& operator=(const SharedWindow&) = delete;
  ~SharedWindow();

  std::byte* page_to_write() const { return page(node_.rank(), writing_); }
  /// Collective.
  void flip();
  /// What a rank of the node wrote before the last flip.
  const std::byte* page_of(int rank) const { return page(rank, 1 - writing_); }

 private:
  /// Each rank has two pages, so that it can write the next while a slower one still reads the
  /// last.
  static constexpr std::size_t rank_bytes = 2 * page_bytes;

  SharedWindow(Comm node, void* memory) : node_(node), memory_(static_cast<std::byte*>(memory)) {}
  std::byte* page(int rank, std::size_t which) const {
    return memory_ + rank * rank_bytes + which * page_bytes;
  }

  Comm node_;
  std::byte* memory_;
  std::size_t writing_ = 0;
};

}  // namespace blendspace::parallel
