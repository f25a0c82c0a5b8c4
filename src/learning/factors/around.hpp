#pragma once

#include "learning/change.hpp"
#include "learning/factors/state.hpp"

namespace blendspace::learning {

/// Collective. Trains the concepts whose edges have changed, on their new edges and a sample of the
/// old ones. All other vectors stay as they are, to the last bit. `assertions` are those of the
/// whole graph.
void train_around(const Base& base, const GraphChange& change, const WeightedTriples& assertions,
                  FactorState& state);

}  // namespace blendspace::learning
