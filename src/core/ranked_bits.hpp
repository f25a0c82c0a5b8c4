#pragma once

#include <bit>
#include <vector>

#include "core/buffer.hpp"
#include "core/index.hpp"

namespace blendspace {

/// A set of numbers from a range, each of which can be asked for its position among them. One bit
/// for each number of the range costs less than sorting.
class RankedBits {
 public:
  RankedBits(Index first, Index end) : first_(first), words_((end - first) / 64 + 1, 0) {}

  void insert(Index number) { words_[word_of(number)] |= bit_of(number); }

  /// Ends the inserting, and gives the numbers in ascending order.
  Buffer<Index> close() {
    Buffer<Index> numbers;
    for (std::size_t word = 0; word < words_.size(); ++word) {
      before_.push_back(static_cast<LocalIndex>(numbers.size()));
      for (auto bits = words_[word]; bits != 0; bits &= bits - 1)
        numbers.push_back(first_ + static_cast<Index>(word * 64) + std::countr_zero(bits));
    }
    return numbers;
  }

  LocalIndex position(Index number) const {
    const std::size_t word = word_of(number);
    return before_[word] + std::popcount(words_[word] & (bit_of(number) - 1));
  }

 private:
  std::size_t word_of(Index number) const { return static_cast<std::size_t>(number - first_) / 64; }
  std::uint64_t bit_of(Index number) const {
    return std::uint64_t{1} << static_cast<std::size_t>(number - first_) % 64;
  }

  Index first_;
  std::vector<std::uint64_t> words_;
  std::vector<LocalIndex> before_;
};

}  // namespace blendspace
