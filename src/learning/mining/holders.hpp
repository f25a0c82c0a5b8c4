#pragma once

#include <vector>

#include "learning/assertions.hpp"

namespace blendspace::learning {

/// The concepts that have each slot, of which a rank lists its own. Every member is collective.
class HolderLists {
 public:
  HolderLists(const Base& base, const graph::Graph& graph);

  /// These three are local.
  Index holders(Slot slot) const { return holders_[slot]; }
  Index edges(Slot slot) const { return edges_[slot]; }
  const std::vector<Concept>& own(Slot slot) const { return own_[slot]; }

  /// About `wanted` of them, chosen by the seed, on every rank.
  std::vector<Concept> sample(Slot slot, Index wanted) const;
  std::vector<Triple> sample_assertions(Relation relation, Index wanted) const;

 private:
  const Base& base_;
  const graph::Graph& graph_;
  std::vector<std::vector<Concept>> own_;
  std::vector<Index> holders_;
  std::vector<Index> edges_;
};

}  // namespace blendspace::learning
