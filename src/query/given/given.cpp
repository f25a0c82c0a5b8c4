#include "query/given/given.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "query/session.hpp"
#include "text/labels.hpp"

namespace blendspace::query {

Given::Given(std::shared_ptr<const OpenModel> opened, const GivenFiles& files, Warnings& warnings)
    : opened_(std::move(opened)),
      rows_(read_given(*opened_, files, warnings)),
      extension_(graph::extension_of(
          *opened_->graph,
          static_cast<Concept>(opened_->model.description.rows + std::ssize(rows_.new_labels)),
          rows_.additions.edges)),
      graph(opened_->graph->with(extension_)),
      predictor(opened_->space, opened_->graph, opened_->features, opened_->links, this) {
  if (std::ranges::any_of(rows_.stated,
                          [&](Triple each) { return !is_new(each.start) || !is_new(each.end); }))
    return;
  // With fewer answers of its own, it is a few remarks about new things.
  constexpr Index fewest_of_a_graph = 100;
  if (std::ssize(rows_.stated) < fewest_of_a_graph) return;
  for (const Triple each : rows_.stated)
    slots_apart_.insert({forwards(each.relation), backwards(each.relation)});
}

Given::~Given() = default;

Item Given::find(std::string_view text) const {
  if (!text::is_utf8(text)) return no_item;
  const std::vector<std::string>& labels = rows_.new_labels;
  const std::string label = spelt_as_built(opened_->model, text);
  const auto found = std::ranges::lower_bound(labels, label);
  return found != labels.end() && *found == label ? first_new() + (found - labels.begin())
                                                  : no_item;
}

const std::map<Concept, Vector>& Given::placed() const {
  return placed_.get([&] {
    std::map<Concept, Placer::Described> changes;
    for (Concept each = graph.stored_concepts(); each < graph.concepts(); ++each) changes[each];
    const auto is_placed_anew = [&](Concept each) { return graph.is_reshaped(each); };
    for (const Triple stated : rows_.stated) {
      const bool denies = graph.codes.is_denial(stated.relation);
      const Triple triple{stated.start,
                          denies ? graph.codes.denied_by(stated.relation) : stated.relation,
                          stated.end};
      predict::from_both_ends(triple, [&](Concept here, Slot slot, Concept there) {
        if (is_placed_anew(here) && !is_new(there) && !opened_->graph->has(stated))
          changes[here].features.push_back({there, mirror(slot), denies ? -1.0 : 1.0});
      });
    }
    for (const auto& [concept_id, terms] : rows_.described) changes[concept_id].terms = terms;
    std::map<Concept, Vector> vectors;
    for (const auto& [concept_id, change] : changes) {
      Vector& vector = vectors[concept_id] = opened_->placer.place(change).coordinates;
      if (!is_new(concept_id)) add_scaled(1, opened_->space.vector(concept_id), vector);
    }
    return vectors;
  });
}

const predict::Predictor& Given::extended_predictor() const {
  return *extended_.get([&] {
    const predict::Predictor& stored = *opened_->predictor;
    if (stored.known.is_classic())
      fail<UsageError>(
          "a classic model predicts from its factors alone, and cannot use what is given; run "
          "`blendspace learn` on it");
    const std::map<Concept, Vector> none;
    return predict::ExtendedPredictor(stored, opened_->graph.datasets(), graph, rows_.additions,
                                      stored.known.axes != nullptr ? placed() : none);
  });
}

}  // namespace blendspace::query
