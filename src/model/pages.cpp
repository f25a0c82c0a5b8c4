#include "model/pages.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstdint>
#include <cstring>

#include "core/error.hpp"

namespace blendspace::model {

Pages::Pages(const Dataset& dataset, Element element)
    : dataset_(dataset),
      element_(element),
      row_bytes_(dataset.width * static_cast<Index>(bytes_of(element))),
      is_ready_(std::make_unique<std::atomic<bool>[]>(dataset.rows / dataset.piece_rows + 1)) {
  if (const auto piece_rows = static_cast<std::uint64_t>(dataset.piece_rows);
      std::has_single_bit(piece_rows))
    piece_shift_ = std::countr_zero(piece_rows);
  if (dataset.rows * row_bytes_ == 0) return;

  const Index offset = dataset.offset_as(element);
  is_mapped_ = offset >= 0;
  const Index before = is_mapped_ ? offset % sysconf(_SC_PAGESIZE) : 0;
  region_bytes_ = before + dataset.rows * row_bytes_;
  region_ = is_mapped_ ? mmap(nullptr, region_bytes_, PROT_READ, MAP_SHARED,
                              dataset.origin().descriptor, offset - before)
                       : mmap(nullptr, region_bytes_, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (region_ == MAP_FAILED)
    fail("cannot map {} of {} into memory: {}; raise `ulimit -v`, or copy the file to a local disk",
         dataset.path, dataset.origin().path, std::strerror(errno));
  start_ = static_cast<char*>(region_) + before;
}

Pages::~Pages() {
  if (region_ != nullptr) munmap(region_, region_bytes_);
}

void Pages::prepare(Index piece) const {
  const Index first = piece * dataset_.piece_rows;
  const Index count = std::min(dataset_.piece_rows, dataset_.rows - first);
  if (is_mapped_) {
    // Two threads may check one piece, which does no harm.
    dataset_.check(first, first + count, start_ + first * row_bytes_);
    is_ready_[piece].store(true, std::memory_order_release);
    return;
  }
  // Reading takes this lock anyway, so it also keeps two threads from filling one piece.
  const Hdf5Lock lock;
  if (is_ready_[piece].load(std::memory_order_relaxed)) return;
  dataset_.read(element_, first, count, start_ + first * row_bytes_);
  is_ready_[piece].store(true, std::memory_order_release);
}

}  // namespace blendspace::model
