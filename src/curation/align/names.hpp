#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "query/vector.hpp"

namespace blendspace::curation {

/// A name as its character trigrams, which two spellings of one name mostly share.
class Trigrams {
 public:
  explicit Trigrams(std::string_view label);

  /// Dice's coefficient: the share of their trigrams that both have.
  float likeness(const Trigrams& other) const;
  /// A unit vector whose products with others are near their likenesses.
  query::Vector sketch() const;
  static constexpr std::size_t sketch_width = 128;

  std::size_t bytes() const { return trigrams_.size() * sizeof(std::uint32_t); }

 private:
  /// Sorted.
  std::vector<std::uint32_t> trigrams_;
};

}  // namespace blendspace::curation
