#pragma once

#include <memory>

#include "graph/features.hpp"
#include "predict/factors.hpp"
#include "query/space/space.hpp"

namespace blendspace::query {

/// Scores assertions by the factors of the blend. A classic model's score is the mean of the
/// assertion's two cells of U Σ Vᵀ, or the one that exists. Any other's is a sum of cosines, which
/// also answers for a feature that has no column; docs/methods.md has them.
class BlendFactors final : public predict::Factors {
 public:
  BlendFactors(const Space& space, const graph::Features& features)
      : space_(space), features_(features), classic_(space.model.recipe.classic) {}

  bool knows(Index item) const override {
    return item >= 0 && space_.model.kind(item) == model::Kind::concept_label;
  }
  std::vector<std::vector<Scored>> best(
      std::span<const predict::Question> questions) const override;
  /// The answers must ascend.
  std::vector<float> scores(Concept named, Slot slot,
                            std::span<const Concept> answers) const override;
  float cosine(Concept one, Concept other) const override;

  /// The feature's row of V, or an estimate of it where it has no column. Zeros if there is
  /// neither.
  Vector feature_vector(Item named, Slot slot) const;

 private:
  /// What the known features of one slot show.
  struct Fit {
    std::size_t bytes() const { return features.bytes() + map.size() * sizeof(float); }

    /// By the concepts that they name, with the vectors of their features.
    HeldTable features;
    /// [k, k]: takes a concept's unit vector to that of its feature.
    Vector map;
  };
  static constexpr std::size_t most_fit_bytes = 512 << 20;

  std::shared_ptr<const Fit> fit(Slot slot) const;
  void fit_map(Fit& fit) const;
  Vector classic_scores(Item named, Slot slot, const VectorTable& candidates) const;
  Vector scores_in(Item named, Slot slot, const VectorTable& candidates) const;

  const Space& space_;
  const graph::Features& features_;
  bool classic_;
  Cache<Slot, Fit> fits_{most_fit_bytes};
};

}  // namespace blendspace::query
