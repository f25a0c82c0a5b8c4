#pragma once

#include "core/buffer.hpp"
#include "parallel/partition.hpp"

namespace blendspace::linalg {

/// A sparse matrix A of which each rank holds a range of whole columns, balanced by cell count.
struct ColumnMatrix {
  bool is_tall() const { return rows.total() > columns.total(); }
  std::span<double> values_of(std::size_t j) {
    return std::span(values).subspan(starts[j], starts[j + 1] - starts[j]);
  }

  parallel::Comm comm;
  /// Who owns each entry of a vector over A's rows; an even split.
  parallel::Partition rows;
  parallel::Partition columns;
  /// Global rows in ascending order: at least those that this rank's cells lie in.
  Buffer<Index> touched_rows;
  /// Local column j holds cells starts[j]..starts[j + 1], by ascending row. It may be empty.
  Buffer<std::uint64_t> starts{0};
  /// Positions in `touched_rows`.
  Buffer<LocalIndex> cell_rows;
  Buffer<double> values;
};

/// Collective. Ranges of rows with about equal loads, given this rank's for its touched rows.
parallel::Partition rows_by_load(const ColumnMatrix& matrix, const Buffer<Index>& touched_loads);

/// Collective. Cost: one exchange of the cells.
ColumnMatrix transposed(ColumnMatrix matrix);

}  // namespace blendspace::linalg
