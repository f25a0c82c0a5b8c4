#pragma once

#include <cstdint>
#include <vector>

#include "learning/assertions.hpp"
#include "model/model.hpp"

namespace blendspace::curation {

/// The ways to make up a wrong assertion. In the first two, real ones exchange an end, which leaves
/// every concept as common as it was. The third joins any two concepts, as a shifted column or a
/// bad join does.
enum class Mistake : std::uint8_t { same_relation, any_relation, any_concepts, none };
inline constexpr std::size_t mistake_kinds = 3;

/// A sample of the assertions, of which some are made up.
struct Planting {
  struct Example {
    learning::WeightedTriple assertion;
    bool is_real;
    /// How it was made up. For a real one, the exchange that only the draw has spared it, if any.
    /// In a random graph, nothing tells those from the ones that were made up so.
    Mistake mistake;
  };
  /// By relation.
  std::vector<Example> examples;
  /// The real ones that gave their ends away, ascending.
  std::vector<Triple> replaced;
};

/// Whether a triple stands for its pair, if its relation is symmetric and so has both directions.
inline bool is_listed_direction(const model::StoredModel& model, Triple triple) {
  return triple.start <= triple.end || !model.recipe.is_symmetric(model.relations[triple.relation]);
}

/// Collective. Makes up about `share` of a mistake for each of the `stated` assertions, which are
/// this rank's. The result is the same on every rank.
Planting draw_planting(parallel::Comm comm, const model::StoredModel& model,
                       const graph::Graph& graph, const learning::WeightedTriples& stated,
                       double share, std::uint64_t seed);

}  // namespace blendspace::curation
