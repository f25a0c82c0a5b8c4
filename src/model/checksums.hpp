#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "core/hash.hpp"
#include "core/index.hpp"

namespace blendspace::model {

/// HDF5's Fletcher-32 of a run of zeros is zero, so it passes a chunk that a failing disk or a
/// broken copy has left as a hole. Each dataset therefore has this attribute too: a row of
/// `Checksum` for each piece that was written, in order.
inline constexpr const char* checksums_attribute = "checksums";

struct Checksum {
  /// The piece runs from the end of the one before to this row. It lies within one chunk.
  std::uint64_t end;
  /// XXH3 of its bytes as they are stored.
  std::uint64_t hash;
};

/// The rows of a chunk. Small chunks suit a binary search in a flat array, and large ones a scan of
/// a table. A contiguous dataset's checksums are cut in the same places.
inline Index rows_per_chunk(Index rows, Index row_bytes, bool is_flat) {
  constexpr Index flat_chunk_bytes = 64 << 10;
  constexpr Index table_chunk_bytes = 1 << 20;
  return std::max<Index>(
      1, std::min((is_flat ? flat_chunk_bytes : table_chunk_bytes) / row_bytes, rows));
}

/// Appends the checksums of rows `first` to `end`, cut wherever a chunk ends.
inline void add_checksums(const void* rows, Index first, Index end, Index row_bytes,
                          Index chunk_rows, std::vector<Checksum>& checksums) {
  for (const char* next = static_cast<const char*>(rows); first < end;) {
    const Index stop = std::min(end, (first / chunk_rows + 1) * chunk_rows);
    const std::string_view piece(next, (stop - first) * row_bytes);
    checksums.push_back({static_cast<std::uint64_t>(stop), hash(piece)});
    next += piece.size();
    first = stop;
  }
}

}  // namespace blendspace::model
