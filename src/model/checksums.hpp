#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string_view>
#include <vector>

#include "core/hash.hpp"
#include "core/index.hpp"

namespace blendspace::model {

/// A dataset is checked in *pieces* of whole rows, so that a question checks only what it reads.
/// This attribute of the dataset has a row of `Checksum` for each piece, in order. A piece that
/// several ranks wrote has one for each of them.
inline constexpr const char* checksums_attribute = "checksums";

struct Checksum {
  /// It covers the rows from the end of the one before to this one.
  std::uint64_t end;
  /// XXH3 of their bytes as they are stored. Unlike HDF5's Fletcher-32, it is not zero for zeros,
  /// and so finds the holes that a failing disk or a broken copy leaves.
  std::uint64_t hash;
};

/// A power of two. Checking a piece takes a few microseconds, and its checksum is a small part of
/// it.
inline Index rows_per_piece(Index row_bytes) {
  constexpr Index piece_bytes = 64 << 10;
  const auto fitting = static_cast<std::uint64_t>(piece_bytes / std::max<Index>(1, row_bytes));
  return static_cast<Index>(std::bit_floor(std::max<std::uint64_t>(1, fitting)));
}

/// Appends the checksums of rows `first` to `end`, cut wherever a piece ends.
inline void add_checksums(const void* rows, Index first, Index end, Index row_bytes,
                          std::vector<Checksum>& checksums) {
  const Index piece_rows = rows_per_piece(row_bytes);
  for (const char* next = static_cast<const char*>(rows); first < end;) {
    const Index stop = std::min(end, (first / piece_rows + 1) * piece_rows);
    const std::string_view piece(next, (stop - first) * row_bytes);
    checksums.push_back({static_cast<std::uint64_t>(stop), hash(piece)});
    next += piece.size();
    first = stop;
  }
}

}  // namespace blendspace::model
