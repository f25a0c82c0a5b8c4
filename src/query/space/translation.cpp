#include <algorithm>
#include <cmath>
#include <map>

#include "query/space/closeness.hpp"

namespace blendspace::query {
namespace {

/// Visits the normalised cells that blocks of this role have in a concept's neighbour column.
template <class Visit>
void for_each_neighbour(const model::StoredModel& model, Item item, model::BlockRole role,
                        Visit visit) {
  const Item column = model.find_column(model.label(item), model::slot_of(model::Kind::neighbour));
  for (const model::StoredBlock& block : model.blocks) {
    const Index place = column != no_item && block.summary.role == role && block.summary.weight > 0
                            ? block.place_of(model.column_of(column))
                            : -1;
    if (place < 0) continue;
    for (Index i = block.starts[place], end = block.starts[place + 1]; i < end; ++i)
      visit(block.rows[i],
            block.weighted(block.rows[i], place, block.values[i]) / block.summary.weight);
  }
}

}  // namespace

std::vector<Scored> linked_neighbours(const model::StoredModel& model, Item item) {
  if (model.recipe.bridge_layout != recipe::BridgeLayout::shared || !model.has_cells) return {};
  std::map<Item, double> overlaps;
  for_each_neighbour(model, item, model::BlockRole::neighbours, [&](Item neighbour, double near) {
    for_each_neighbour(model, neighbour, model::BlockRole::bridge,
                       [&](Item across, double far) { overlaps[across] += near * far; });
  });
  std::vector<Scored> gains;
  for (const auto& [across, overlap] : overlaps) {
    if (overlap > 0) gains.push_back({across, 3 * std::sqrt(overlap)});
  }
  return gains;
}

std::vector<Scored> translation_gains(const model::StoredModel& model, const graph::Links& links,
                                      Item item, int to_source) {
  // Two cosines differ by 2 at most, and mostly by less than 1.
  constexpr double lead = 2;
  constexpr double setback = 1;
  std::map<Item, double> gains;
  double largest = 0;
  for (const auto& [across, gain] : linked_neighbours(model, item))
    largest = std::max(largest, gains[across] = gain);
  const int own_source = model.own_source(item);
  const auto is_between = [&](const graph::Links::Link& link) {
    return model.own_source(link.from) == own_source && model.own_source(link.to) == to_source;
  };
  for (const graph::Links::Link& link :
       links.are_one_to_one(own_source, to_source) ? links.all() : links.of(item)) {
    if (is_between(link) && link.from != item) gains[link.to] = -setback;
  }
  for (const graph::Links::Link& pair : links.non_matches_of(item)) gains[pair.to] = -lead;
  for (const graph::Links::Link& link : links.of(item)) gains[link.to] = largest + lead;
  std::vector<Scored> listed;
  listed.reserve(gains.size());
  for (const auto& [across, gain] : gains) listed.push_back({across, gain});
  return listed;
}

}  // namespace blendspace::query
