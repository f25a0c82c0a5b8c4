#pragma once

#include <vector>

#include "graph/links.hpp"
#include "predict/attributes.hpp"
#include "predict/blend_axes.hpp"
#include "predict/embeddings.hpp"
#include "predict/rules.hpp"
#include "predict/texts.hpp"

namespace blendspace::predict {

/// What a learned model has of its concepts' descriptions, names and attributes. Each is null if it
/// has none.
struct Details {
  const Texts* texts = nullptr;
  const Attributes* attributes = nullptr;
};

/// What evidence is drawn from. Immutable.
struct Knowledge {
  const model::StoredModel& model;
  const graph::Features& features;
  const graph::Links& links;
  /// Empty in a slim copy.
  const graph::Graph& graph;
  const Rules& rules;
  const Factors& factors;
  /// The same as `factors` if the model has learned, and otherwise null.
  const Embeddings* embeddings;
  /// Null unless it has learned from an SVD.
  const BlendAxes* axes = nullptr;
  Details details = {};
  /// For each concept that a question has brought, as `StoredModel::own_source`.
  std::span<const int> new_sources = {};

  bool is_learned() const { return embeddings != nullptr; }
  bool has_graph() const { return graph.concepts() > 0; }
  /// Whether it must answer by the published formula, from its factors alone.
  bool is_classic() const { return !is_learned() && model.recipe.classic; }
  /// Whether the concept has a description, or a name that counts as text.
  bool has_text(Index item) const { return details.texts != nullptr && details.texts->has(item); }
  /// Whether anything can be predicted of it.
  bool knows(Index item, Basis basis) const {
    return factors.knows(item) || (basis != Basis::factors && has_text(item));
  }
  int source_of(Concept concept_id) const {
    return new_sources.empty() || concept_id < graph.stored_concepts()
               ? model.own_source(concept_id)
               : new_sources[concept_id - graph.stored_concepts()];
  }
  /// Whether the sources rule the triple out.
  bool is_denied(Triple triple) const {
    return is_learned() && graph.extension() == nullptr
               ? embeddings->is_denied(triple)
               : !is_classic() && graph.has(graph.codes.denial_of(triple));
  }
  /// What a denial by sources that are too light for that adds to its score: 0 or less.
  float doubt(Triple triple) const { return is_learned() ? embeddings->doubt(triple) : 0; }
};

/// Narrows a question to what can be an answer at all: nothing that is denied, for embeddings no
/// concept without assertions or text, and the named concept itself only where the relation has
/// loops. The classic formula rules nothing out.
Question with_possible_answers(Question question, const Knowledge& known, Basis basis);

/// The slots that a concept is likely to lack an answer for: its own, their mirrors where a stored
/// rule says that a relation often holds both ways, and those of its closest `analogues`.
/// Ascending.
std::vector<Slot> likely_slots(const Knowledge& known, Concept named,
                               std::span<const Concept> analogues);
/// With its stored analogues, or if it has none, those by text.
std::vector<Slot> likely_slots(const Knowledge& known, Concept named);

}  // namespace blendspace::predict
