#pragma once

#include <vector>

#include "graph/links.hpp"
#include "predict/blend_axes.hpp"
#include "predict/embeddings.hpp"
#include "predict/rules.hpp"

namespace blendspace::predict {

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

  bool is_learned() const { return embeddings != nullptr; }
  bool has_graph() const { return graph.concepts() > 0; }
  /// Whether it must answer by the published formula, from its factors alone.
  bool is_classic() const { return !is_learned() && model.recipe.classic; }
  /// Whether the sources rule the triple out.
  bool is_denied(Triple triple) const {
    return is_learned() ? embeddings->is_denied(triple)
                        : !is_classic() && graph.has(graph.codes.denial_of(triple));
  }
  /// What a denial by sources that are too light for that adds to its score: 0 or less.
  float doubt(Triple triple) const { return is_learned() ? embeddings->doubt(triple) : 0; }
};

/// Narrows a question to what can be an answer at all: nothing that is denied, for embeddings no
/// concept without assertions, and the named concept itself only where the relation has loops. The
/// classic formula rules nothing out.
Question with_possible_answers(Question question, const Knowledge& known, Basis basis);

/// The slots that a concept is likely to lack an answer for: its own, their mirrors where a stored
/// rule says that a relation often holds both ways, and those of its closest `analogues`.
/// Ascending.
std::vector<Slot> likely_slots(const Knowledge& known, Concept named,
                               std::span<const Concept> analogues);
inline std::vector<Slot> likely_slots(const Knowledge& known, Concept named) {
  constexpr std::size_t consulted = 10;
  const std::span<const Concept> analogues = known.rules.analogues(named).concepts;
  return likely_slots(known, named, analogues.first(std::min(analogues.size(), consulted)));
}

}  // namespace blendspace::predict
