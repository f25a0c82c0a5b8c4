#pragma once

#include <atomic>
#include <memory>

#include "model/dataset.hpp"

namespace blendspace::model {

/// A dataset's rows at fixed addresses, as numbers of one type. Where the file has them so they are
/// mapped, and the system shares them between processes and drops them when it needs room.
/// Otherwise they are copied. Either happens for a piece when it is first asked for.
class Pages {
 public:
  Pages(const Dataset& dataset, Element element);
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;
  ~Pages();

  /// Valid for as long as this is.
  const void* rows(Index first, Index count) const {
    if (first < 0 || count < 0 || count > dataset_.rows - first) dataset_.fail_damaged();
    for (Index piece = piece_of(first), last = piece_of(first + count - 1);
         count > 0 && piece <= last; ++piece) {
      if (!is_ready_[piece].load(std::memory_order_acquire)) prepare(piece);
    }
    return start_ + first * row_bytes_;
  }
  const Dataset& dataset() const { return dataset_; }

 private:
  Index piece_of(Index row) const {
    return piece_shift_ >= 0 ? row >> piece_shift_ : row / dataset_.piece_rows;
  }
  void prepare(Index piece) const;

  const Dataset& dataset_;
  Element element_;
  Index row_bytes_;
  /// -1 unless a piece's rows are a power of two.
  int piece_shift_ = -1;
  bool is_mapped_ = false;
  void* region_ = nullptr;
  std::size_t region_bytes_ = 0;
  char* start_ = nullptr;
  std::unique_ptr<std::atomic<bool>[]> is_ready_;
};

}  // namespace blendspace::model
