#pragma once

#include <cstddef>
#include <utility>
#include <vector>

namespace blendspace {

/// Cache-line aligned. Large blocks are mapped on huge pages, and go back to the system when freed.
void* allocate_pages(std::size_t bytes);
void free_pages(void* block, std::size_t bytes) noexcept;

template <class T>
struct PageAllocator {
  using value_type = T;

  PageAllocator() = default;
  template <class U>
  PageAllocator(const PageAllocator<U>& /*other*/) {}

  T* allocate(std::size_t count) { return static_cast<T*>(allocate_pages(count * sizeof(T))); }
  void deallocate(T* block, std::size_t count) noexcept { free_pages(block, count * sizeof(T)); }
  template <class U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }
  bool operator==(const PageAllocator& /*other*/) const { return true; }
};

/// A vector for bulk data. `Buffer<T>(n)` and `resize(n)` leave numbers uninitialised, and pages
/// that are never touched cost no memory.
template <class T>
using Buffer = std::vector<T, PageAllocator<T>>;

/// While one lives, the large Buffers that this thread frees are kept for requests of the same
/// size, which spares the system clearing them. A request of another size frees them all first, so
/// the peak does not grow.
class PageRecycling {
 public:
  PageRecycling();
  PageRecycling(const PageRecycling&) = delete;
  PageRecycling& operator=(const PageRecycling&) = delete;
  ~PageRecycling();
};

/// Gives the whole huge pages between two addresses back to the system. Their contents are lost.
void discard_pages(void* begin, void* end) noexcept;

/// Frees a container's memory, which `clear` does not.
template <class Container>
void release(Container& container) {
  const Container discarded = std::exchange(container, Container());
}

}  // namespace blendspace
