#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/array.hpp"
#include "model/description.hpp"
#include "model/layout.hpp"
#include "model/schema.hpp"
#include "recipe/recipe.hpp"

namespace blendspace::model {

/// A row, or a column counted after the rows. Queries need not know which side a thing lies on.
using Item = Index;
inline constexpr Item no_item = -1;

struct Axis {
  Strings labels;
  Array<std::uint16_t> kinds;
  Array<float> factors;
  /// Of the rows of U Σ or V Σ, where the model has them.
  Array<float> norms;
};

struct StoredBlock {
  StoredBlock(const File& file, const schema::BlockPaths& paths, BlockSummary described);

  /// Where the model's column is among this block's, or -1.
  Index place_of(Index column) const { return columns.find(column); }
  /// What a raw value adds to the matrix.
  double weighted(Index row, Index place, double raw) const {
    return summary.weight * row_scales[row] * column_scales[place] *
           transformed(summary.transform, raw);
  }

  BlockSummary summary;
  Array<Index> columns;
  Array<Index> starts;
  Array<Index> rows;
  Array<double> values;
  Array<double> column_scales;
  Array<double> row_scales;
};

/// A model file, read as far as it is asked. It is immutable, so any thread may ask.
class StoredModel {
 public:
  /// @throws InputError if the file is no model, or is damaged. So may every other member.
  explicit StoredModel(const std::string& path);
  StoredModel(const StoredModel&) = delete;
  StoredModel& operator=(const StoredModel&) = delete;

  std::size_t rank() const { return values.size(); }
  bool has_topics() const { return recipe.has_topics(); }
  bool is_transposed() const {
    return std::ranges::any_of(description.sources, &SourceSummary::transposed);
  }
  /// For a question that a slim serving copy cannot answer.
  void require_cells(std::string_view purpose) const;

  bool is_row(Item item) const { return item < description.rows; }
  Item column_item(Index column) const { return description.rows + column; }
  Index column_of(Item item) const { return item - description.rows; }
  const Axis& axis_of(Item item) const { return is_row(item) ? rows : columns; }
  Index position_of(Item item) const { return is_row(item) ? item : column_of(item); }
  std::string label(Item item) const {
    return std::string(axis_of(item).labels[position_of(item)]);
  }
  Kind kind(Item item) const { return kind_in(kind_code(item)); }
  /// The source that keeps the item apart, or -1.
  int own_source(Item item) const { return source_in(kind_code(item)); }

  /// The columns that name a label, as first and end.
  std::pair<Index, Index> columns_naming(std::string_view name) const;
  /// A concept is a row, or in the transposed layout a column. `no_item` if there is none.
  Item find_concept(std::string_view label) const;
  Item find_column(std::string_view name, Slot slot) const;
  /// What a stored table of pairs has for a key; nothing if there is no such table. They point into
  /// the file.
  std::vector<std::string_view> values_of(const std::string& group, std::string_view key) const;
  /// The item's row of U or V. A column's is formed from its cells where V was left out.
  std::vector<float> factor(Item item) const;

  /// Calls `visit(row, value)` for each block's weighted cells in a column.
  template <class Visit>
  void for_each_weighted(Index column, Visit visit) const {
    for (const StoredBlock& block : blocks) {
      const Index place = block.place_of(column);
      if (place < 0) continue;
      for (Index i = block.starts[place], end = block.starts[place + 1]; i < end; ++i)
        visit(block.rows[i], block.weighted(block.rows[i], place, block.values[i]));
    }
  }

  File file;
  Description description;
  recipe::Recipe recipe;
  std::vector<double> values;
  std::vector<std::string> relations;
  Axis rows;
  Axis columns;
  Array<Slot> slots;
  Array<Index> named_rows;
  /// The sources' own blocks come first, in their order.
  std::deque<StoredBlock> blocks;
  /// A slim serving copy has no cells, and columns only where concepts or documents are among them.
  bool has_cells = false;
  bool has_columns = false;
  bool has_column_factors = false;
  bool has_norms = false;

 private:
  std::uint16_t kind_code(Item item) const { return axis_of(item).kinds[position_of(item)]; }
};

}  // namespace blendspace::model
