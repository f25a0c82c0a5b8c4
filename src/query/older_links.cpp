#include "query/older_links.hpp"

#include <algorithm>
#include <map>

namespace blendspace::query {
namespace {

using model::Item;
using Cells = std::map<Item, double>;

/// The raw cells, by row, that the blocks of one role have in a concept's column of this kind.
Cells cells_of(const model::Model& model, Item named, model::Kind kind, model::BlockRole role) {
  Cells cells;
  const Item column = model.find_column(model.label(named), model::slot_of(kind));
  if (column == model::no_item) return cells;
  for (const model::StoredBlock& block : model.blocks) {
    const Index place = block.summary.role == role ? block.place_of(model.column_of(column)) : -1;
    if (place < 0) continue;
    for (Index i = block.starts[place], end = block.starts[place + 1]; i < end; ++i)
      cells[block.rows[i]] += block.values[i];
  }
  return cells;
}

/// A link copies one concept's neighbour column, which lists the concept itself, to the other.
bool carried_neighbours(const model::Model& model, Item from, Item to) {
  const Cells own = cells_of(model, from, model::Kind::neighbour, model::BlockRole::neighbours);
  if (own.empty()) return true;
  Cells carried = cells_of(model, to, model::Kind::neighbour, model::BlockRole::bridge);
  const bool may_have_cancelled =
      std::ranges::any_of(carried, [](const auto& cell) { return cell.second < 0; });
  return carried[from] > 0 &&
         (may_have_cancelled ||
          std::ranges::all_of(own, [&](const auto& cell) { return carried[cell.first] != 0; }));
}

}  // namespace

OlderLinks::OlderLinks(const model::Model& model) : model_(model) {
  if (!model.has_cells || model.recipe.bridge_layout != recipe::BridgeLayout::normal) return;
  in_source_.resize(model.description.rows);
  in_bridge_.resize(model.description.rows);
  for (const model::StoredBlock& block : model.blocks) {
    std::vector<bool>& marks =
        block.summary.role == model::BlockRole::bridge ? in_bridge_ : in_source_;
    for (Index i = 0; i < block.rows.size(); ++i) {
      if (block.values[i] > 0) marks[block.rows[i]] = true;
    }
  }
}

bool OlderLinks::was_match(Item from, Item to) const {
  if (!model_.has_cells) return true;
  if (model_.recipe.bridge_layout == recipe::BridgeLayout::normal)
    return in_bridge_[from] || !in_source_[to];
  if (model_.recipe.bridge_layout == recipe::BridgeLayout::shared)
    return carried_neighbours(model_, from, to) && carried_neighbours(model_, to, from);
  // The transposed layout has the links themselves as cells.
  const auto [row, column] = std::minmax(from, to);
  return cells_of(model_, column, model::Kind::concept_label, model::BlockRole::bridge)[row] > 0;
}

}  // namespace blendspace::query
