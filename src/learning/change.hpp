#pragma once

#include <optional>
#include <span>
#include <vector>

#include "learning/assertions.hpp"

namespace blendspace::learning {

/// How a graph differs from an earlier one with the same relations, where it differs little. Any
/// rank may ask about any concept, since both graphs are mapped.
class GraphChange {
 public:
  /// Collective. Nothing if so much has changed that all had better be mined again.
  /// `earlier_rows` has, for each of this rank's concepts, its number in the earlier graph or -1.
  /// Without them, the two number their concepts alike.
  static std::optional<GraphChange> between(
      const Base& base, const graph::Graph& earlier_graph, const predict::Rules& earlier_rules,
      const graph::Graph& graph, std::optional<std::span<const Index>> earlier_rows = {});

  const graph::Graph& graph() const { return *graph_; }
  const graph::Graph& earlier_graph() const { return *earlier_graph_; }
  const predict::Rules& earlier_rules() const { return *earlier_rules_; }

  /// Each gives `no_concept` for a concept that the other graph lacks.
  Concept earlier_number(Concept concept_id) const;
  Concept present_number(Concept earlier) const;

  bool has_changed(Concept concept_id) const {
    return earlier_number(concept_id) == no_concept || changed_edges(concept_id) > 0;
  }
  bool is_new(Triple triple) const;

 private:
  /// Concepts that follow each other in both graphs. Both are sorted by label, so there is at most
  /// one more of these than of concepts that came or went.
  struct Stretch {
    Concept first;
    Concept earlier_first;
    Concept length;
  };

  /// Those that only one of the graphs has, or that have another weight.
  Index changed_edges(Concept concept_id) const;

  const graph::Graph* graph_ = nullptr;
  const graph::Graph* earlier_graph_ = nullptr;
  const predict::Rules* earlier_rules_ = nullptr;
  std::vector<Stretch> stretches_;
};

}  // namespace blendspace::learning
