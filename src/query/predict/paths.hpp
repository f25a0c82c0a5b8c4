#pragma once

#include <map>
#include <vector>

#include "query/graph.hpp"

namespace blendspace::query {

/// Evidence from the graph itself. For each slot, a sample of its known assertions shows how often
/// a path of one or two other assertions leads to a right answer: `A IsA B, B IsA C` for `A IsA C`.
class Paths {
 public:
  explicit Paths(const Graph& graph) : graph_(graph) {}

  struct Evidence {
    /// From 0 to 1.
    float strength = 0;
    /// The most trusted path. Without a `via`, it is the one step `first`.
    float confidence = 0;
    model::Slot first = 0;
    model::Slot second = 0;
    Item via = no_item;
  };
  /// For each concept that a trusted path leads to from `named`.
  ItemMap<Evidence> follow(Item named, model::Slot slot) const;

 private:
  /// `second` is 0 for a path of one step.
  struct Rule {
    model::Slot first;
    model::Slot second;
    float confidence;
  };
  const std::vector<Rule>& rules(model::Slot slot) const;

  const Graph& graph_;
  mutable std::map<model::Slot, std::vector<Rule>> rules_;
};

}  // namespace blendspace::query
