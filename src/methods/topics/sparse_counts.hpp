#pragma once

#include "core/buffer.hpp"
#include "core/index.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

namespace blendspace::methods {

using Topic = std::uint16_t;

struct TopicCount {
  std::int32_t topic;
  std::int32_t count;
};

/// The topics of one word or document that have any tokens. It has room for as many as it has
/// tokens.
class TopicCountList {
 public:
  /// Unless it has been cleared, counts of 0 follow it up to a multiple of this.
  static constexpr int stride = 4;

  explicit TopicCountList(TopicCount* head) : head_(head) {}
  TopicCount* begin() const { return head_ + 1; }
  TopicCount* end() const { return begin() + size(); }
  int size() const { return head_->count; }
  void clear() const { head_->count = 0; }
  void append(TopicCount entry) const { begin()[head_->count++] = entry; }

  void add(int topic) const {
    TopicCount* at =
        std::find_if(begin(), end(), [&](const TopicCount& entry) { return entry.topic == topic; });
    if (at == end()) append({topic, 0});
    ++at->count;
  }

  void remove(TopicCount* at) const {
    if (--at->count == 0) std::swap(*at, begin()[--head_->count]);
  }

 private:
  TopicCount* head_;
};

/// A TopicCountList for each of some words or documents.
struct SparseCounts {
  void add_list(Index tokens, std::size_t topics) {
    starts.push_back(cells.size());
    const std::size_t strides =
        (std::min<std::size_t>(tokens, topics) + TopicCountList::stride - 1) /
        TopicCountList::stride;
    cells.insert(cells.end(), 1 + strides * TopicCountList::stride, TopicCount{0, 0});
  }
  std::size_t size() const { return starts.size(); }
  TopicCountList operator[](std::size_t i) { return TopicCountList(&cells[starts[i]]); }

  /// Puts every list in order of topic. The order then depends on the counts alone, which lets a
  /// resumed run repeat the draws.
  void sort(std::size_t topics) {
    std::vector<std::int32_t> counts(topics);
    std::vector<std::uint64_t> present(topics / 64 + 1, 0);
    for (std::size_t i = 0; i < size(); ++i) {
      const TopicCountList list = (*this)[i];
      for (const auto [topic, count] : list) {
        counts[topic] = count;
        present[topic >> 6] |= std::uint64_t{1} << (topic & 63);
      }
      TopicCount* next = list.begin();
      for (int word = 0; next != list.end(); ++word) {
        for (auto bits = std::exchange(present[word], 0); bits != 0; bits &= bits - 1) {
          const int topic = 64 * word + std::countr_zero(bits);
          *next++ = {topic, counts[topic]};
        }
      }
    }
  }

  Buffer<std::uint64_t> starts;
  Buffer<TopicCount> cells;
};

}  // namespace blendspace::methods
