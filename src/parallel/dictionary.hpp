#pragma once

#include "core/string_table.hpp"
#include "parallel/partition.hpp"

namespace blendspace::parallel {

struct SortedStrings {
  /// Ascending by bytes, without repeats.
  StringTable distinct;
  /// Where each input string is in `distinct`.
  Buffer<LocalIndex> places;
};

/// Local.
SortedStrings sort_distinct(const StringTable& strings);

/// Distinct strings, numbered in the order of their bytes. Each rank holds a range of them.
struct Dictionary {
  Partition owners;
  StringTable owned;
};

struct Numbered {
  Dictionary dictionary;
  /// The number of each string that this rank gave.
  Buffer<Index> ids;
};

/// Collective. Numbers the strings of all ranks by a sample sort; repeats share a number, and the
/// numbers do not depend on the rank count. `loads[i]` is the work that string i brings to its
/// owner, and the ranges are cut to equal loads; with no loads, to equal lengths. Or each range
/// ends where `lasts`, which has a string for each rank, says.
///
/// Cost: two exchanges of each rank's distinct strings. No rank holds the whole dictionary.
Numbered number_strings(Comm comm, StringTable strings, std::span<const Index> loads = {},
                        std::span<const std::string> lasts = {});

/// Collective. The number of each of this rank's `strings`, or -1 where the dictionary lacks it.
Buffer<Index> look_up(Comm comm, const Dictionary& dictionary, const StringTable& strings);

}  // namespace blendspace::parallel
