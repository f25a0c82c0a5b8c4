#include "query/graph.hpp"

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/sorted.hpp"
#include "core/strings.hpp"

namespace blendspace::query {

using model::Slot;

Graph::Graph(const model::Model& opened, const Lexicon& lexicon,
             std::optional<std::size_t> only_source)
    : model_(opened),
      lexicon_(lexicon),
      only_source_(only_source),
      weights_(only_source ? std::vector<double>(opened.description.sources.size(), 1)
                           : model::relative_weights(opened.recipe, opened.description.sources)),
      is_indexed_(!only_source && opened.file.has(model::schema::graph)),
      has_edges_(is_indexed_ && (!model::are_unequal(weights_) ||
                                 opened.file.has(model::schema::edge_source_weights))),
      first_edges_(opened.file, model::schema::first_edges),
      edges_(opened.file, model::schema::edges),
      first_features_(opened.file, model::schema::first_features),
      features_(opened.file, model::schema::feature_entries) {
  for (std::size_t s = 0; s < weights_.size(); ++s)
    contradictions_.emplace_back(opened.file, model::schema::Block(s));
}

Slot Graph::slot_in(std::string_view feature_label) const {
  const std::vector<std::string> parts = split(feature_label, '\t');
  return model::feature_slot(lexicon_.find_relation(parts.at(1)),
                             parts[0].empty() ? model::Side::start : model::Side::end);
}

std::vector<SourceEdge> Graph::statements(Item named) const {
  std::vector<SourceEdge> all;
  if (!model_.has_cells) return all;
  const bool upright = model_.is_row(named);
  const Index own = model_.column_of(named);
  const auto [first, end] =
      upright ? model_.columns_naming(model_.label(named)) : std::pair(own, own + 1);
  for (std::uint32_t s = 0; s < weights_.size(); ++s) {
    if (s != only_source_.value_or(s)) continue;
    const model::StoredBlock& block = model_.blocks[s];
    for (Index place = block.columns.lower_bound(first);
         place < block.columns.size() && block.columns[place] < end; ++place) {
      const Slot slot = model_.slots[block.columns[place]];
      if (upright && !model::is_feature(slot)) continue;
      for (Index i = block.starts[place], stop = block.starts[place + 1]; i < stop; ++i) {
        const model::Statement statement = contradictions_[s].statement(i, block.values[i]);
        if (upright) {
          all.push_back({slot, s, block.rows[i], statement});
        } else if (model_.kind(block.rows[i]) == model::Kind::feature) {
          // In a transposed source, a concept's column holds the features that it fills.
          const std::string label = model_.label(block.rows[i]);
          all.push_back({model::mirror(slot_in(label)), s, lexicon_.exact(model::named_part(label)),
                         statement});
        }
      }
    }
  }
  std::ranges::stable_sort(all, {}, &SourceEdge::key);
  return all;
}

std::vector<Edge> Graph::edges_from_blocks(Item named) const {
  std::vector<Edge> all;
  model::append_edges(statements(named), weights_, all);
  all.shrink_to_fit();
  return all;
}

std::span<const Edge> Graph::edges(Item named) const {
  if (has_edges_) {
    if (!model_.is_row(named)) return {};
    const Index* bounds = first_edges_.rows(named, 2);
    return edges_.span(bounds[0], bounds[1]);
  }
  if (model_.relations.empty()) return {};
  const Index items = model_.description.rows + model_.description.columns;
  if (named < 0 || named >= items) model_.file.fail_damaged("its cells");
  const auto& groups =
      made_edges_.get([&] { return std::vector<Lazy<EdgeGroup>>(items / group_size + 1); });
  const EdgeGroup& group = groups[named / group_size].get([] { return EdgeGroup(); });
  return group.of_concept[named % group_size].get([&] { return edges_from_blocks(named); });
}

Index Graph::edge_count(Item named) const {
  if (!has_edges_ || !model_.is_row(named)) return std::ssize(edges(named));
  const Index* bounds = first_edges_.rows(named, 2);
  return bounds[1] - bounds[0];
}

std::span<const Edge> Graph::edges(Item named, Slot slot) const {
  const std::span<const Edge> all = edges(named);
  return {std::ranges::lower_bound(all, slot, {}, &Edge::slot),
          std::ranges::upper_bound(all, slot, {}, &Edge::slot)};
}

double Graph::weight(Item named, Slot slot, Item other) const {
  const std::span<const Edge> filled = edges(named, slot);
  const auto found = std::ranges::lower_bound(filled, other, {}, &Edge::other);
  return found != filled.end() && found->other == other ? found->weight : 0;
}

Parties Graph::parties(std::span<const SourceEdge> statements) const {
  Parties found;
  for (const SourceEdge& each : statements) {
    const std::string& name = model_.description.sources[each.source].name;
    if (each.statement.asserts()) found.asserting.push_back(name);
    if (each.statement.denies()) found.denying.push_back(name);
  }
  return found;
}

Parties Graph::parties(Item named, Slot slot, Item other) const {
  const std::vector<SourceEdge> all = statements(named);
  return parties(with_key(all, std::pair(slot, other), &SourceEdge::key));
}

std::vector<std::string> Graph::sources_of(Item named, Slot slot, Item other) const {
  Parties all = parties(named, slot, other);
  return std::move(weight(named, slot, other) > 0 ? all.asserting : all.denying);
}

Item Graph::feature(Item named, Slot slot) const {
  const std::span<const Feature> all = features(slot);
  const auto found = std::ranges::lower_bound(all, named, {}, &Feature::named);
  return found != all.end() && found->named == named ? found->item : no_item;
}

std::vector<std::vector<Feature>> Graph::features_from_columns() const {
  std::vector<std::uint32_t> cells(model_.description.columns, 0);
  for (std::size_t s = 0; s < model_.description.sources.size(); ++s) {
    if (weights_[s] == 0) continue;
    const model::StoredBlock& block = model_.blocks[s];
    for (Index place = 0; place < block.columns.size(); ++place)
      cells.at(block.columns[place]) += block.starts[place + 1] - block.starts[place];
  }
  std::vector<std::vector<Feature>> all(model::slot_count(model_.relations.size()));
  for (Index j = 0; j < model_.description.columns; ++j) {
    const Feature feature{model_.column_item(j), model_.named_rows[j], cells[j], model_.slots[j]};
    if (model::is_feature(feature.slot) && feature.named >= 0)
      all.at(feature.slot).push_back(feature);
  }
  if (!model_.is_transposed()) return all;

  for (Item row = 0; row < model_.description.rows; ++row) {
    if (model_.kind(row) != model::Kind::feature) continue;
    const std::string label = model_.label(row);
    all.at(slot_in(label))
        .push_back({row, lexicon_.exact(model::named_part(label)), 0, slot_in(label)});
  }
  for (std::vector<Feature>& of_slot : all) std::ranges::sort(of_slot, {}, &Feature::named);
  return all;
}

std::span<const Feature> Graph::features(Slot slot) const {
  model_.require_cells("a prediction");
  if (is_indexed_) return features_.span(first_features_[slot], first_features_[slot + 1]);
  return made_features_.get([&] { return features_from_columns(); }).at(slot);
}

Index Graph::degree(const Feature& feature) const {
  return model_.is_row(feature.item) ? std::ssize(edges(feature.named, feature.slot))
                                     : feature.cells;
}

}  // namespace blendspace::query
