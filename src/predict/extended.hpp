#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "graph/extension.hpp"
#include "predict/predictor.hpp"

namespace blendspace::predict {

/// What a question brings of its own, in numbers. New concepts follow the stored ones.
struct Additions {
  /// For each new concept, as `StoredModel::own_source`.
  std::vector<int> new_sources;
  std::vector<graph::Addition> edges;
  /// All terms of each concept that is new, or that has been given a description.
  std::map<Concept, std::vector<text::ConceptTerm>> terms;
};

/// A predictor that knows those too. The stored one is not changed, and must outlast it, as must
/// the graph and the additions.
class ExtendedPredictor {
 public:
  /// `placed` is as `BlendAxes` takes it.
  ExtendedPredictor(const Predictor& stored, const model::Datasets& datasets,
                    const graph::Graph& extended, const Additions& additions,
                    const std::map<Concept, std::vector<float>>& placed);

  const Predictor& operator*() const { return predictor_.value(); }

 private:
  std::optional<Rules> rules_;
  std::optional<Embeddings> embeddings_;
  std::unique_ptr<Factors> factors_;
  std::optional<BlendAxes> axes_;
  std::optional<Texts> texts_;
  std::optional<Predictor> predictor_;
};

}  // namespace blendspace::predict
