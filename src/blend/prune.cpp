#include "blend/steps.hpp"

namespace blendspace::blend {
namespace {

/// For each touched name, its non-zero cells as a row. An assertion about itself counts once.
Buffer<Index> row_degrees(const Blend& blend, const Block& block) {
  Buffer<Index> degrees(blend.touched.size(), 0);
  block.for_each_cell([&](ColumnKey key, LocalIndex row, double value) {
    const model::Slot slot = slot_in(key);
    const bool repeats_itself = row == blend.first_owned + name_of(key) &&
                                model::is_feature(slot) &&
                                model::open_side(slot) == model::Side::end;
    if (value != 0 && !repeats_itself) ++degrees[row];
  });
  blend.combine_rows(degrees);
  return degrees;
}

/// For each owned name, the non-zero cells in the columns that name it.
Buffer<Index> column_degrees(const Blend& blend, const Block& block) {
  Buffer<Index> degrees(blend.owned_count(), 0);
  block.for_each_cell([&](ColumnKey key, LocalIndex /*row*/, double value) {
    if (value != 0) ++degrees[name_of(key)];
  });
  return degrees;
}

}  // namespace

void drop_common_rows(const Blend& blend, Block& block, double share) {
  const Buffer<Index> degrees = row_degrees(blend, block);
  const double most = share * static_cast<double>(blend.comm.sum(std::ssize(block.keys)));
  keep_cells(block, [&](ColumnKey /*key*/, LocalIndex row, double /*value*/) {
    return static_cast<double>(degrees[row]) <= most;
  });
}

Index prune(const Blend& blend, Block& block, model::Content content, Index min_degree) {
  const Index at_first = blend.comm.sum(std::ssize(block.rows));
  for (Index cells = at_first;;) {
    const Buffer<Index> by_row = row_degrees(blend, block);
    const Buffer<Index> by_column =
        content == model::Content::cells ? column_degrees(blend, block) : Buffer<Index>();
    // A feature stays as long as the concept that it names.
    const Index* named_degrees =
        content == model::Content::cells ? by_column.data() : by_row.data() + blend.first_owned;
    keep_cells(block, [&](ColumnKey key, LocalIndex row, double /*value*/) {
      return by_row[row] >= min_degree &&
             (content == model::Content::documents || named_degrees[name_of(key)] >= min_degree);
    });
    const Index left = blend.comm.sum(std::ssize(block.rows));
    if (left == cells) return at_first - left;
    cells = left;
  }
}

}  // namespace blendspace::blend
