#pragma once

#include <vector>

#include "query/graph.hpp"

namespace blendspace::query {

/// Evidence from the graph itself. For each slot, a sample of its known assertions shows how often
/// a path of one or two other assertions leads to a right answer: `A IsA B, B IsA C` for `A IsA C`.
class Paths {
 public:
  Paths(const Graph& graph, std::size_t relations)
      : graph_(graph), rules_(model::slot_count(relations)) {}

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
  std::vector<Rule> find_rules(model::Slot slot) const;

  const Graph& graph_;
  /// For each slot. The work that finds them is bounded, and so is their number.
  std::vector<Lazy<std::vector<Rule>>> rules_;
};

}  // namespace blendspace::query
