#include "blend/axes.hpp"

namespace blendspace::blend {
namespace {

/// Builds a column from the cells of one block after another, each by ascending row.
class ColumnSum {
 public:
  explicit ColumnSum(linalg::ColumnMatrix& matrix)
      : matrix_(matrix), rows_(matrix.cell_rows.data()), values_(matrix.values.data()) {}

  void add(const Block& block, std::size_t j, const Buffer<LocalIndex>& places) {
    const std::size_t middle = end_;
    for_each_normalized(block, j, [&, weight = block.summary.weight](LocalIndex row, double value) {
      append(places[row], weight * value);
    });
    if (middle > matrix_.starts.back()) merge(middle);
  }

  void close() { matrix_.starts.push_back(end_); }

 private:
  void append(LocalIndex row, double value) {
    rows_[end_] = row;
    values_[end_] = value;
    end_ += value != 0 ? 1 : 0;
  }

  void merge(std::size_t middle) {
    const std::size_t begin = matrix_.starts.back();
    scratch_rows_.assign(rows_ + begin, rows_ + end_);
    scratch_values_.assign(values_ + begin, values_ + end_);
    const std::size_t a_end = middle - begin;
    const std::size_t b_end = end_ - begin;
    end_ = begin;
    for (std::size_t a = 0, b = a_end; a < a_end || b < b_end;) {
      constexpr LocalIndex past = ~LocalIndex{0};
      const LocalIndex a_row = a < a_end ? scratch_rows_[a] : past;
      const LocalIndex b_row = b < b_end ? scratch_rows_[b] : past;
      const double from_a = a_row <= b_row ? scratch_values_[a++] : 0;
      const double from_b = b_row <= a_row ? scratch_values_[b++] : 0;
      append(std::min(a_row, b_row), from_a + from_b);
    }
  }

  linalg::ColumnMatrix& matrix_;
  LocalIndex* rows_;
  double* values_;
  std::size_t end_ = 0;
  Buffer<LocalIndex> scratch_rows_;
  Buffer<double> scratch_values_;
};

}  // namespace

BlockList all_blocks(const Blend& blend) {
  BlockList blocks;
  for (const Block& block : blend.blocks) blocks.push_back(&block);
  return blocks;
}

TouchedRows::TouchedRows(const Axes& axes) : places(axes.row_of.size()) {
  for (std::size_t i = 0; i < places.size(); ++i) {
    places[i] = static_cast<LocalIndex>(rows.size());
    if (axes.row_of[i] >= 0) rows.push_back(axes.row_of[i]);
  }
}

Axes make_axes(const Blend& blend, const BlockList& blocks) {
  Axes axes;
  Buffer<Index> owned_rows(blend.owned_count(), -1);
  Index count = 0;
  for (std::size_t name = 0; name < owned_rows.size(); ++name) {
    const auto has_row = [&](const Block* b) {
      return b->row_scales[blend.first_owned + name] != 0;
    };
    if (std::ranges::any_of(blocks, has_row)) owned_rows[name] = count++;
  }
  axes.named_rows = parallel::Partition::from_local_size(blend.comm, count);
  for (Index& row : owned_rows) row += row >= 0 ? axes.named_rows.begin() : 0;
  axes.row_of = blend.halo->fetch(owned_rows.data());

  for (const Block* block : blocks) {
    Buffer<ColumnKey> united(axes.keys.size() + block->keys.size());
    united.erase(std::ranges::set_union(axes.keys, block->keys, united.begin()).out, united.end());
    axes.keys = std::move(united);
  }
  axes.columns = parallel::Partition::from_local_size(blend.comm, std::ssize(axes.keys));
  return axes;
}

Buffer<LocalIndex> column_places(const Axes& axes, const Block& block) {
  Buffer<LocalIndex> places(block.keys.size());
  LocalIndex place = 0;
  for (std::size_t j = 0; j < places.size(); ++j) {
    while (axes.keys[place] != block.keys[j]) ++place;
    places[j] = place;
  }
  return places;
}

linalg::ColumnMatrix sum_blocks(const Blend& blend, const Axes& axes, const BlockList& blocks) {
  linalg::ColumnMatrix matrix{blend.comm, parallel::Partition::even(blend.comm, axes.row_count()),
                              axes.columns};
  blend.comm.agree([&] {
    TouchedRows touched(axes);
    matrix.touched_rows = std::move(touched.rows);
    std::size_t most_cells = 0;
    for (const Block* block : blocks) most_cells += block->rows.size();
    matrix.cell_rows.resize(most_cells);
    matrix.values.resize(most_cells);
    matrix.starts.reserve(axes.keys.size() + 1);

    ColumnSum column(matrix);
    std::vector<std::size_t> next(blocks.size(), 0);
    for (const ColumnKey key : axes.keys) {
      for (std::size_t b = 0; b < blocks.size(); ++b) {
        const Block& block = *blocks[b];
        if (next[b] < block.keys.size() && block.keys[next[b]] == key)
          column.add(block, next[b]++, touched.places);
      }
      column.close();
    }
    matrix.cell_rows.resize(matrix.starts.back());
    matrix.values.resize(matrix.starts.back());
  });
  return matrix;
}

StringTable row_labels(const Blend& blend, const Axes& axes) {
  StringTable labels;
  for (std::size_t name = 0; name < blend.owned_count(); ++name) {
    if (axes.row_of[blend.first_owned + name] >= 0) labels.push_back(blend.names.owned[name]);
  }
  return labels;
}

}  // namespace blendspace::blend
