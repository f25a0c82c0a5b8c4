#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "model/description.hpp"
#include "model/layout.hpp"
#include "parallel/dictionary.hpp"
#include "parallel/halo.hpp"

/// Every label, whether of a row or named by a column, is a *name* in one distributed dictionary.
/// A column is a name and a slot, and lives on the rank that owns the name. So a feature is an
/// integer, all sources are aligned from the start, and a concept's assertions lie together.
namespace blendspace::blend {

/// Ordered as the columns are.
using ColumnKey = std::uint64_t;

/// `name` counts from the first that this rank owns.
constexpr ColumnKey column_key(LocalIndex name, model::Slot slot) {
  return ColumnKey{name} << 32 | slot;
}
constexpr LocalIndex name_of(ColumnKey key) { return static_cast<LocalIndex>(key >> 32); }
constexpr model::Slot slot_in(ColumnKey key) { return static_cast<model::Slot>(key); }

/// The weights for and against one cell, each at least 0.
struct SignedWeights {
  bool is_contradiction() const { return asserted > 0 && denied > 0; }
  /// What the cell holds: their difference, or with `keeps_strongest` the stronger. 0 in a draw.
  double value(bool keeps_strongest) const;

  double asserted = 0;
  double denied = 0;
};

/// A cell that its source both asserts and denies.
struct Contradiction {
  std::pair<ColumnKey, Index> cell() const { return {key, row}; }

  ColumnKey key;
  /// The global number of the row's name.
  Index row;
  SignedWeights support;
};

/// This rank's columns of one term of the blend. Its `summary` says how the scales apply.
struct Block {
  model::BlockSummary summary;
  /// Ascending. Column j holds cells starts[j]..starts[j + 1], by ascending row.
  Buffer<ColumnKey> keys;
  Buffer<std::uint64_t> starts{0};
  /// Positions in `Blend::touched`.
  Buffer<LocalIndex> rows;
  /// As read, with repeats added up.
  Buffer<double> values;
  /// One for each touched name; 0 where the block has no such row on any rank.
  Buffer<double> row_scales;
  Buffer<double> column_scales;
  /// Whether the strongest of a cell's repeats counts, and not their sum.
  bool keeps_strongest = false;
  /// Ascending by cell. That of a cell which has been dropped may stay.
  std::vector<Contradiction> contradictions;

  /// Calls `visit(key, row, raw value)` for every cell.
  template <class Visit>
  void for_each_cell(Visit visit) const {
    for (std::size_t j = 0; j < keys.size(); ++j) {
      for (std::size_t i = starts[j]; i < starts[j + 1]; ++i) visit(keys[j], rows[i], values[i]);
    }
  }
  std::span<const double> values_of(std::size_t j) const {
    return std::span(values).subspan(starts[j], starts[j + 1] - starts[j]);
  }

  /// Ends the column that the cells added since the last one belong to.
  void close_column(ColumnKey key) {
    keys.push_back(key);
    starts.push_back(rows.size());
  }
};

/// Local. Calls `visit(row, value)` for the cells of column j, normalised but without the weight.
template <class Visit>
void for_each_normalized(const Block& block, std::size_t j, Visit&& visit) {
  const double scale = block.column_scales[j];
  for (std::size_t i = block.starts[j]; i < block.starts[j + 1]; ++i) {
    const LocalIndex row = block.rows[i];
    visit(row,
          transformed(block.summary.transform, block.values[i]) * block.row_scales[row] * scale);
  }
}

struct Blend {
  parallel::Comm comm;
  parallel::Dictionary names;
  /// Sorted, and the same on every rank.
  std::vector<std::string> relations;
  /// Ascending: the names that this rank owns, and those that its cells have as rows.
  Buffer<Index> touched;
  /// Where the owned names start in `touched`.
  LocalIndex first_owned = 0;
  /// Between `touched` and the owners.
  std::optional<parallel::Halo> halo;
  std::vector<Block> blocks;

  std::size_t owned_count() const { return names.owned.size(); }

  /// Collective. Combines what the ranks hold for each touched name, and gives all the result.
  /// `T{}` must be neutral to `combine`.
  template <class T, class Combine = std::plus<T>>
  void combine_rows(Buffer<T>& by_touched, Combine combine = {}) const {
    if (comm.size() == 1) return;
    Buffer<T> by_owned(owned_count(), T{});
    halo->reduce(by_touched.data(), by_owned.data(), 1, combine);
    by_touched = halo->fetch(by_owned.data());
  }
};

/// Local. Of the block's cell `i`, which lies in its column `j`.
SignedWeights support_of(const Blend& blend, const Block& block, std::size_t j, std::size_t i);

/// Collective. 1 for each touched name that is a row of the block on any rank.
Buffer<std::uint8_t> rows_of(const Blend& blend, const Block& block);

/// Local. A column's label as the model file has it, spelt out only on demand.
class ColumnLabel {
 public:
  ColumnLabel(const Blend& blend, ColumnKey key) {
    const std::string_view name = blend.names.owned[name_of(key)];
    const model::Slot slot = slot_in(key);
    const bool feature = model::is_feature(slot);
    three_slots_ = feature || model::kind_of(slot) == model::Kind::neighbour;
    if (feature) relation_ = blend.relations[model::relation_of(slot)];
    (feature && model::open_side(slot) == model::Side::end ? start_ : end_) = name;
  }

  std::size_t size() const {
    return start_.size() + relation_.size() + end_.size() + (three_slots_ ? 2 : 0);
  }
  void append_to(std::string& text) const {
    if (three_slots_) text.append(start_).append(1, '\t').append(relation_).append(1, '\t');
    text.append(end_);
  }
  std::string str() const {
    std::string text;
    append_to(text);
    return text;
  }

 private:
  std::string_view start_;
  std::string_view relation_;
  std::string_view end_;
  bool three_slots_;
};

/// Collective. If any raw value of the block is `bad`, throws an InputError on every rank that
/// names the first such cell and its value, followed by `complaint`.
void refuse_cell(const Blend& blend, const Block& block, const std::function<bool(double)>& bad,
                 std::string_view complaint);

}  // namespace blendspace::blend
