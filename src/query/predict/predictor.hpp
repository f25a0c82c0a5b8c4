#pragma once

#include <memory>
#include <utility>

#include "query/predict/crossing.hpp"
#include "query/predict/learned.hpp"
#include "query/predict/paths.hpp"

namespace blendspace::query {

/// Scores assertions for a model that has not learned to. A classic model's score is the mean of
/// the assertion's two cells of U Σ Vᵀ, or the one that exists. Otherwise more evidence is added;
/// docs/methods.md gives the formula.
class Predictor {
 public:
  Predictor(const Space& space, const Graph& graph, const Links& links)
      : paths(graph, space.model.relations.size()),
        crossing(space.model, graph, links),
        space_(space),
        graph_(graph),
        classic_(space.model.recipe.classic) {}

  /// Each candidate's score for the open slot of the feature that names `named`.
  Vector scores(Item named, model::Slot slot, const Table& candidates,
                Basis basis = Basis::all) const;
  /// The mean of the assertion's scores from its two ends.
  float score(Item named, model::Slot slot, Item candidate, Basis basis) const;
  /// The feature's row of V, or an estimate of it where it has no column. Zeros if there is
  /// neither.
  Vector feature_vector(Item named, model::Slot slot) const;

  const Paths paths;
  const Crossing crossing;

 private:
  /// What the known features of one slot show.
  struct Fit {
    std::size_t bytes() const {
      return features.bytes() + (popularity.size() + map.size()) * sizeof(float);
    }

    /// By the concepts that they name, with the vectors of their features.
    HeldTable features;
    /// For each, the logarithm of 1 + its degree.
    Vector popularity;
    /// [k, k]: takes a concept's unit vector to that of its feature.
    Vector map;
  };
  /// What the graph adds to each concept's score.
  struct GraphScores {
    std::size_t bytes() const { return scores.bucket_count() * 3 * sizeof(Item); }
    ItemMap<float> scores;
  };
  static constexpr std::size_t most_fit_bytes = 512 << 20;
  static constexpr std::size_t most_score_bytes = 64 << 20;

  std::shared_ptr<const Fit> fit(model::Slot slot) const;
  Fit make_fit(model::Slot slot) const;
  void fit_map(Fit& fit) const;
  Vector mapped(const Fit& fit, const Vector& from, bool transposed) const;
  Vector classic_scores(Item named, model::Slot slot, const Table& candidates) const;
  Vector latent_scores(Item named, model::Slot slot, const Table& candidates, Basis basis) const;

  GraphScores graph_scores(Item named, model::Slot slot) const;

  const Space& space_;
  const Graph& graph_;
  bool classic_;
  Cache<model::Slot, Fit> fits_{most_fit_bytes};
  /// Hubs cost the most, and are asked about most often.
  Cache<std::pair<Item, model::Slot>, GraphScores> graph_scores_{most_score_bytes};
};

}  // namespace blendspace::query
