#include "query/graph.hpp"

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/strings.hpp"

namespace blendspace::query {

using model::Slot;

Slot Graph::slot_in(std::string_view feature_label) const {
  const std::vector<std::string> parts = split(feature_label, '\t');
  return model::feature_slot(lexicon_.find_relation(parts.at(1)),
                             parts[0].empty() ? model::Side::start : model::Side::end);
}

/// Calls `visit(source, edge)`.
template <class Visit>
void Graph::for_each_cell(Item named, Visit visit) const {
  if (!model_.has_cells) return;
  const bool upright = model_.is_row(named);
  const Index own = model_.column_of(named);
  const auto [first, end] =
      upright ? model_.columns_naming(model_.label(named)) : std::pair(own, own + 1);
  for (std::size_t s = 0; s < model_.description.sources.size(); ++s) {
    const model::StoredBlock& block = model_.blocks[s];
    for (Index place = block.columns.lower_bound(first);
         place < block.columns.size() && block.columns[place] < end; ++place) {
      const Slot slot = model_.slots[block.columns[place]];
      if (upright && !model::is_feature(slot)) continue;
      for (Index i = block.starts[place], stop = block.starts[place + 1]; i < stop; ++i) {
        const auto value = static_cast<float>(block.values[i]);
        if (upright) {
          visit(s, Edge{slot, value, block.rows[i]});
        } else if (model_.kind(block.rows[i]) == model::Kind::feature) {
          // In a transposed source, a concept's column holds the features that it fills.
          const std::string label = model_.label(block.rows[i]);
          visit(s, Edge{model::mirror(slot_in(label)), value,
                        lexicon_.exact(model::named_part(label))});
        }
      }
    }
  }
}

const std::vector<Edge>& Graph::edges(Item named) const {
  if (const auto known = edges_.find(named); known != edges_.end()) return *known->second;
  std::vector<Edge> all;
  for_each_cell(named, [&](std::size_t /*source*/, const Edge& edge) { all.push_back(edge); });
  const auto key = [](const Edge& edge) { return std::pair(edge.slot, edge.other); };
  std::ranges::stable_sort(all, {}, key);
  std::vector<Edge> merged;
  for (const Edge& edge : all) {
    if (!merged.empty() && key(merged.back()) == key(edge)) {
      merged.back().weight += edge.weight;
    } else {
      merged.push_back(edge);
    }
  }
  return *(edges_[named] = std::make_unique<std::vector<Edge>>(std::move(merged)));
}

std::span<const Edge> Graph::edges(Item named, Slot slot) const {
  const std::vector<Edge>& all = edges(named);
  return {std::ranges::lower_bound(all, slot, {}, &Edge::slot),
          std::ranges::upper_bound(all, slot, {}, &Edge::slot)};
}

double Graph::weight(Item named, Slot slot, Item other) const {
  const std::span<const Edge> filled = edges(named, slot);
  const auto found = std::ranges::lower_bound(filled, other, {}, &Edge::other);
  return found != filled.end() && found->other == other ? found->weight : 0;
}

std::vector<std::string> Graph::sources_of(Item named, Slot slot, Item other) const {
  std::vector<std::string> names;
  for_each_cell(named, [&](std::size_t source, const Edge& edge) {
    if (edge.slot == slot && edge.other == other)
      names.push_back(model_.description.sources[source].name);
  });
  return names;
}

Item Graph::feature(Item named, Slot slot) const {
  const std::vector<Feature>& all = features(slot);
  const auto found = std::ranges::lower_bound(all, named, {}, &Feature::named);
  return found != all.end() && found->named == named ? found->item : no_item;
}

const std::vector<Feature>& Graph::features(Slot slot) const {
  if (!features_.empty()) return features_.at(slot);
  model_.require_cells("a prediction");
  std::vector<std::vector<Feature>> all(model::first_feature_slot + 2 * model_.relations.size());
  for (Index j = 0; j < model_.description.columns; ++j) {
    if (model::is_feature(model_.slots[j]) && model_.named_rows[j] >= 0)
      all.at(model_.slots[j]).push_back({model_.column_item(j), model_.named_rows[j]});
  }
  if (std::ranges::any_of(model_.description.sources, &model::SourceSummary::transposed)) {
    for (Item row = 0; row < model_.description.rows; ++row) {
      if (model_.kind(row) != model::Kind::feature) continue;
      const std::string label = model_.label(row);
      all.at(slot_in(label)).push_back({row, lexicon_.exact(model::named_part(label))});
    }
    for (std::vector<Feature>& of_slot : all) std::ranges::sort(of_slot, {}, &Feature::named);
  }
  features_ = std::move(all);
  return features_.at(slot);
}

Index Graph::degree(const Feature& feature, Slot slot) const {
  if (model_.is_row(feature.item)) return std::ssize(edges(feature.named, slot));
  Index count = 0;
  for (std::size_t s = 0; s < model_.description.sources.size(); ++s) {
    const model::StoredBlock& block = model_.blocks[s];
    if (const Index place = block.place_of(model_.column_of(feature.item)); place >= 0)
      count += block.starts[place + 1] - block.starts[place];
  }
  return count;
}

}  // namespace blendspace::query
