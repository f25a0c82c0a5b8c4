#pragma once

#include "core/string_table.hpp"

namespace blendspace::parallel {

struct SortedStrings {
  /// Ascending by bytes, without repeats.
  StringTable distinct;
  /// Where each input string is in `distinct`.
  Buffer<LocalIndex> places;
};

/// Local.
SortedStrings sort_distinct(const StringTable& strings);

/// Local. The first position in a sorted table whose string is not below `text`.
std::size_t lower_bound(const StringTable& sorted, std::string_view text);

}  // namespace blendspace::parallel
