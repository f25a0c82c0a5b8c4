#include "linalg/column_matrix.hpp"

#include <numeric>

#include "core/ranked_bits.hpp"
#include "parallel/halo.hpp"

namespace blendspace::linalg {
namespace {

struct MovedCell {
  Index row;
  Index column;
  double value;
};

}  // namespace
parallel::Partition rows_by_load(const ColumnMatrix& matrix, const Buffer<Index>& touched_loads) {
  const parallel::Comm comm = matrix.comm;
  Buffer<Index> loads(matrix.rows.size(), 1);
  parallel::Halo(comm, matrix.rows, matrix.touched_rows).reduce(touched_loads.data(), loads.data());
  const Index mine = std::accumulate(loads.begin(), loads.end(), Index{0});
  const Index share = comm.sum(mine) / comm.size() + 1;
  Index before = comm.sum_before(mine);
  parallel::Counts sizes(comm.size(), 0);
  for (const Index load : loads) {
    ++sizes[before / share];
    before += load;
  }
  comm.reduce_in_place(sizes);
  return parallel::Partition::from_local_size(comm, sizes[comm.rank()]);
}

ColumnMatrix transposed(ColumnMatrix matrix) {
  const parallel::Comm comm = matrix.comm;
  Buffer<Index> next(matrix.touched_rows.size(), 0);
  for (const LocalIndex row : matrix.cell_rows) ++next[row];
  ColumnMatrix result{comm, parallel::Partition::even(comm, matrix.columns.total()),
                      rows_by_load(matrix, next)};

  parallel::Counts outgoing(comm.size(), 0);
  for (std::size_t i = 0; i < next.size(); ++i)
    outgoing[result.columns.owner(matrix.touched_rows[i])] += next[i];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), Index{0});
  Buffer<MovedCell> cells(matrix.values.size());
  for (Index j = 0; j < matrix.columns.size(); ++j) {
    for (std::size_t i = matrix.starts[j]; i < matrix.starts[j + 1]; ++i) {
      const LocalIndex row = matrix.cell_rows[i];
      cells[next[row]++] = {matrix.columns.begin() + j, matrix.touched_rows[row], matrix.values[i]};
    }
  }
  matrix = {comm};
  if (comm.size() > 1)
    cells = exchange(comm, cells.data(), outgoing, incoming_counts(comm, outgoing));

  RankedBits touched(0, result.rows.total());
  result.starts.assign(result.columns.size() + 1, 0);
  for (const MovedCell& cell : cells) {
    touched.insert(cell.row);
    ++result.starts[cell.column - result.columns.begin() + 1];
  }
  result.touched_rows = touched.close();
  std::partial_sum(result.starts.begin(), result.starts.end(), result.starts.begin());
  next.assign(result.starts.begin(), result.starts.end());
  result.cell_rows.resize(cells.size());
  result.values.resize(cells.size());
  for (const MovedCell& cell : cells) {
    const Index place = next[cell.column - result.columns.begin()]++;
    result.cell_rows[place] = touched.position(cell.row);
    result.values[place] = cell.value;
  }
  return result;
}

}  // namespace blendspace::linalg
