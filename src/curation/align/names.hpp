#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "query/vector.hpp"

namespace blendspace::curation {

/// A name as its runs of three letters, which two spellings of one name mostly share.
class Name {
 public:
  explicit Name(std::string_view label);

  /// From 0 to 1: the share of their runs that both have.
  float likeness(const Name& other) const;
  /// A unit vector whose products with others are near their likenesses.
  query::Vector sketch() const;
  static constexpr std::size_t sketch_width = 128;

  std::size_t bytes() const { return runs_.size() * sizeof(std::uint32_t); }

 private:
  /// Sorted.
  std::vector<std::uint32_t> runs_;
};

}  // namespace blendspace::curation
