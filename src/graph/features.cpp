#include "graph/features.hpp"

#include <algorithm>
#include <string>

#include "core/sorted.hpp"
#include "core/strings.hpp"

namespace blendspace::graph {

using model::Feature;

Feature feature_in_row(const model::StoredModel& model, model::Item row) {
  const std::string label = model.label(row);
  const std::vector<std::string> parts = split(label, '\t');
  const auto relation = static_cast<Relation>(
      std::ranges::lower_bound(model.relations, parts.at(1)) - model.relations.begin());
  return {row, model.find_concept(model::named_part(label)), 0,
          parts[0].empty() ? backwards(relation) : forwards(relation)};
}

Features::Features(const model::StoredModel& opened)
    : model_(opened),
      is_indexed_(opened.file.has(model::schema::features)),
      starts_(opened.file, model::schema::first_features),
      entries_(opened.file, model::schema::feature_entries) {}

std::vector<std::vector<Feature>> Features::work_out() const {
  // Of columns, and of rows.
  std::vector<std::uint32_t> cells(model_.description.rows + model_.description.columns, 0);
  for (std::size_t s = 0; s < model_.description.sources.size(); ++s) {
    if (model_.recipe.sources[s].weight == 0) continue;
    const model::StoredBlock& block = model_.blocks[s];
    for (Index place = 0; place < block.columns.size(); ++place)
      cells.at(model_.column_item(block.columns[place])) +=
          block.starts[place + 1] - block.starts[place];
    for (Index i = 0; model_.description.sources[s].transposed && i < block.rows.size(); ++i)
      ++cells.at(block.rows[i]);
  }
  std::vector<std::vector<Feature>> all(model::slot_count(model_.relations.size()));
  const auto add = [&](Feature feature) {
    feature.cells = cells[feature.item];
    if (model::is_feature(feature.slot) && feature.named >= 0)
      all.at(feature.slot).push_back(feature);
  };
  for (Index j = 0; j < model_.description.columns; ++j)
    add({model_.column_item(j), model_.named_rows[j], 0, model_.slots[j]});
  if (!model_.is_transposed()) return all;

  for (model::Item row = 0; row < model_.description.rows; ++row) {
    if (model_.kind(row) == model::Kind::feature) add(feature_in_row(model_, row));
  }
  for (std::vector<Feature>& of_slot : all) std::ranges::sort(of_slot, {}, &Feature::named);
  return all;
}

std::span<const Feature> Features::of(Slot slot) const {
  model_.require_cells("a prediction");
  if (is_indexed_) return entries_.span(starts_[slot], starts_[slot + 1]);
  return worked_out_.get([&] { return work_out(); }).at(slot);
}

model::Item Features::find(model::Item named, Slot slot) const {
  const std::span<const Feature> found = with_key(of(slot), named, &Feature::named);
  return found.empty() ? model::no_item : found[0].item;
}

}  // namespace blendspace::graph
