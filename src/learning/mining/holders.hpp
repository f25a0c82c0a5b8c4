#pragma once

#include <vector>

#include "learning/assertions.hpp"

namespace blendspace::learning {

/// The concepts that have each step, of which a rank lists its own. Every member is collective.
class Holders {
 public:
  Holders(const Base& base, const learned::Graph& graph);

  /// These three are local.
  Index holders(Step step) const { return holders_[step]; }
  Index edges(Step step) const { return edges_[step]; }
  const std::vector<Concept>& own(Step step) const { return own_[step]; }

  /// About `wanted` of them, chosen by the seed, on every rank.
  std::vector<Concept> sample(Step step, Index wanted) const;
  std::vector<Triple> sample_assertions(Relation relation, Index wanted) const;

 private:
  const Base& base_;
  const learned::Graph& graph_;
  std::vector<std::vector<Concept>> own_;
  std::vector<Index> holders_;
  std::vector<Index> edges_;
};

}  // namespace blendspace::learning
