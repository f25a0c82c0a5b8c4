#pragma once

#include "blend/blend.hpp"
#include "linalg/column_matrix.hpp"

namespace blendspace::blend {

using BlockList = std::vector<const Block*>;

BlockList all_blocks(const Blend& blend);

/// The rows and columns that some normalised blocks have between them, numbered without gaps.
struct Axes {
  /// For each touched name its global row, or -1.
  Buffer<Index> row_of;
  /// Rows by the rank that owns their names. Vectors are split evenly instead.
  parallel::Partition named_rows;
  /// This rank's columns, ascending.
  Buffer<ColumnKey> keys;
  parallel::Partition columns;

  Index row_count() const { return named_rows.total(); }
};

/// Local. The touched names that are rows.
struct TouchedRows {
  explicit TouchedRows(const Axes& axes);

  /// Global and ascending.
  Buffer<Index> rows;
  /// For each touched name that is a row, its position in `rows`.
  Buffer<LocalIndex> places;
};

/// Collective.
Axes make_axes(const Blend& blend, const BlockList& blocks);

/// One block's part of a column of the matrix.
struct ColumnPart {
  std::size_t block;
  std::size_t column;
};

/// Local. Calls `visit(key, parts)` for each of this rank's columns, given the axes of all blocks.
template <class Visit>
[[gnu::always_inline]] inline void for_each_column(const Blend& blend, const Axes& axes,
                                                   Visit&& visit) {
  std::vector<std::size_t> next(blend.blocks.size(), 0);
  std::vector<ColumnPart> parts;
  for (const ColumnKey key : axes.keys) {
    parts.clear();
    for (std::size_t b = 0; b < next.size(); ++b) {
      const auto& keys = blend.blocks[b].keys;
      if (next[b] < keys.size() && keys[next[b]] == key) parts.push_back({b, next[b]++});
    }
    visit(key, parts);
  }
}

/// Local. The position in `axes.keys` of each of the block's columns.
Buffer<LocalIndex> column_places(const Axes& axes, const Block& block);

/// Collective. The sum of the normalised blocks, each times its summary's weight, without zeros.
linalg::ColumnMatrix sum_blocks(const Blend& blend, const Axes& axes, const BlockList& blocks);

/// Local. The labels of this rank's `named_rows`.
StringTable row_labels(const Blend& blend, const Axes& axes);

}  // namespace blendspace::blend
