#include <algorithm>
#include <map>

#include "core/error.hpp"
#include "model/older/gaps.hpp"

namespace blendspace::model::older {
namespace {

using ColumnCells = std::map<Item, double>;

/// The raw cells, by row, that the blocks of one role have in a concept's column of this kind.
ColumnCells cells_of(const StoredModel& model, Item named, Kind kind, BlockRole role) {
  ColumnCells cells;
  const Item column = model.find_column(model.label(named), slot_of(kind));
  if (column == no_item) return cells;
  for (const StoredBlock& block : model.blocks) {
    const Index place = block.summary.role == role ? block.place_of(model.column_of(column)) : -1;
    if (place < 0) continue;
    for (Index i = block.starts[place], end = block.starts[place + 1]; i < end; ++i)
      cells[block.rows[i]] += block.values[i];
  }
  return cells;
}

/// A link copies one concept's neighbour column, which lists the concept itself, to the other.
bool carried_neighbours(const StoredModel& model, Item from, Item to) {
  const ColumnCells own = cells_of(model, from, Kind::neighbour, BlockRole::neighbours);
  if (own.empty()) return true;
  ColumnCells carried = cells_of(model, to, Kind::neighbour, BlockRole::bridge);
  const bool may_have_cancelled =
      std::ranges::any_of(carried, [](const auto& cell) { return cell.second < 0; });
  return carried[from] > 0 &&
         (may_have_cancelled ||
          std::ranges::all_of(own, [&](const auto& cell) { return carried[cell.first] != 0; }));
}

}  // namespace

void fail_without_links(const File& file) {
  fail("{} has format 1, which did not keep a bridge's links; run `blendspace build` again",
       file.path());
}

ListedLinks::ListedLinks(const StoredModel& model)
    : model_(model),
      may_have_non_matches_(model.has_cells && !model.file.has(schema::non_matches)) {
  if (!may_have_non_matches_ || model.recipe.bridge_layout != recipe::BridgeLayout::normal) return;
  in_source_.resize(model.description.rows);
  in_bridge_.resize(model.description.rows);
  for (const StoredBlock& block : model.blocks) {
    std::vector<bool>& marks = block.summary.role == BlockRole::bridge ? in_bridge_ : in_source_;
    for (Index i = 0; i < block.rows.size(); ++i) {
      if (block.values[i] > 0) marks[block.rows[i]] = true;
    }
  }
}

bool ListedLinks::is_match(Item from, Item to) const {
  if (!may_have_non_matches_) return true;
  if (model_.recipe.bridge_layout == recipe::BridgeLayout::normal)
    return in_bridge_[from] || !in_source_[to];
  if (model_.recipe.bridge_layout == recipe::BridgeLayout::shared)
    return carried_neighbours(model_, from, to) && carried_neighbours(model_, to, from);
  // The transposed layout has the links themselves as cells.
  const auto [row, column] = std::minmax(from, to);
  return cells_of(model_, column, Kind::concept_label, BlockRole::bridge)[row] > 0;
}

}  // namespace blendspace::model::older
