#include "core/buffer.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <new>

namespace blendspace {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20;
constexpr std::align_val_t cache_line{64};

std::size_t round_up(std::size_t bytes, std::size_t unit) {
  return (bytes + unit - 1) / unit * unit;
}

/// A block that waits to be used again. It holds this itself.
struct Spare {
  Spare* next;
  std::size_t bytes;
};
thread_local Spare* spares = nullptr;
thread_local int recyclers = 0;

void free_spares() {
  while (spares != nullptr) {
    const Spare spare = *spares;
    munmap(std::exchange(spares, spare.next), spare.bytes);
  }
}

}  // namespace

PageRecycling::PageRecycling() { ++recyclers; }

PageRecycling::~PageRecycling() {
  if (--recyclers == 0) free_spares();
}

void* allocate_pages(std::size_t bytes) {
  if (bytes < huge_page) return ::operator new(bytes, cache_line);
  for (Spare** link = &spares; *link != nullptr; link = &(*link)->next) {
    if ((*link)->bytes == bytes) return std::exchange(*link, (*link)->next);
  }
  free_spares();
  const std::size_t length = round_up(bytes, sysconf(_SC_PAGESIZE));
  void* mapped =
      mmap(nullptr, length + huge_page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  // Huge pages need an aligned start, so map one more and trim both ends.
  const auto address = reinterpret_cast<std::uintptr_t>(mapped);
  const std::size_t lead = round_up(address, huge_page) - address;
  char* block = static_cast<char*>(mapped) + lead;
  if (lead > 0) munmap(mapped, lead);
  munmap(block + length, huge_page - lead);
  madvise(block, length, MADV_HUGEPAGE);
  return block;
}

void discard_pages(void* begin, void* end) noexcept {
  const auto address = reinterpret_cast<std::uintptr_t>(begin);
  const std::size_t first = round_up(address, huge_page);
  const std::size_t last = reinterpret_cast<std::uintptr_t>(end) / huge_page * huge_page;
  if (first < last)
    madvise(static_cast<char*>(begin) + (first - address), last - first, MADV_DONTNEED);
}

void free_pages(void* block, std::size_t bytes) noexcept {
  if (bytes < huge_page) return ::operator delete(block, cache_line);
  if (recyclers > 0) {
    spares = new (block) Spare{spares, bytes};
  } else {
    munmap(block, bytes);
  }
}

}  // namespace blendspace
