#pragma once

#include <span>
#include <vector>

#include "predict/examiner.hpp"
#include "predict/ranker.hpp"

namespace blendspace::curation {

/// Describes stored triples by the rest of the graph. The factors were trained on them, and a
/// concept's analogues were chosen by them, so neither has a say. For one thread.
class TripleDescriber {
 public:
  /// The first is always 1.
  using Features = std::vector<float>;
  /// `ranker` is one that needs no factors.
  TripleDescriber(const predict::Knowledge& known, const predict::Ranker& ranker)
      : ranker_(ranker),
        graph_(known.graph),
        examiner_(known, predict::Basis::graph, "analogues") {}

  std::vector<Features> describe(Concept named, Slot slot, std::span<const Concept> answers);
  Features describe(Triple triple);

 private:
  std::vector<Features> features_of(Concept named, Slot slot, std::span<const Concept> answers,
                                    std::span<const predict::Evidence> evidence) const;

  const predict::Ranker& ranker_;
  const graph::Graph& graph_;
  predict::Examiner examiner_;
};

}  // namespace blendspace::curation
