#pragma once

#include "core/buffer.hpp"
#include "core/index.hpp"

#include <algorithm>
#include <cstdint>

namespace blendspace::factor {

using Topic = std::uint16_t;

struct Tally {
  std::int32_t topic;
  std::int32_t count;
};

/// The topics of one word or document that have any tokens. It has room for as many as it has
/// tokens.
class TallyList {
 public:
  /// Unless it has been cleared, counts of 0 follow it up to a multiple of this.
  static constexpr int stride = 4;

  explicit TallyList(Tally* head) : head_(head) {}
  Tally* begin() const { return head_ + 1; }
  Tally* end() const { return begin() + size(); }
  int size() const { return head_->count; }
  void clear() const { head_->count = 0; }
  void append(Tally tally) const { begin()[head_->count++] = tally; }

  void add(int topic) const {
    Tally* at =
        std::find_if(begin(), end(), [&](const Tally& tally) { return tally.topic == topic; });
    if (at == end()) append({topic, 0});
    ++at->count;
  }

  void remove(Tally* at) const {
    if (--at->count == 0) std::swap(*at, begin()[--head_->count]);
  }

  /// Largest first, so that a draw ends early. The order then depends on the counts alone, which
  /// lets a resumed run repeat the draws. The list is nearly in order already.
  void sort() const {
    const auto key = [](const Tally& tally) {
      return std::int64_t{tally.count} * 65536 - tally.topic;
    };
    for (Tally* next = begin() + 1; next < end(); ++next) {
      const Tally moving = *next;
      Tally* at = next;
      for (; at > begin() && key(at[-1]) < key(moving); --at) *at = at[-1];
      *at = moving;
    }
  }

 private:
  Tally* head_;
};

/// A TallyList for each of some words or documents.
struct Tallies {
  void add_list(Index tokens, std::size_t topics) {
    starts.push_back(cells.size());
    const std::size_t strides =
        (std::min<std::size_t>(tokens, topics) + TallyList::stride - 1) / TallyList::stride;
    cells.insert(cells.end(), 1 + strides * TallyList::stride, Tally{0, 0});
  }
  std::size_t size() const { return starts.size(); }
  TallyList operator[](std::size_t i) { return TallyList(&cells[starts[i]]); }

  Buffer<std::uint64_t> starts;
  Buffer<Tally> cells;
};

}  // namespace blendspace::factor
