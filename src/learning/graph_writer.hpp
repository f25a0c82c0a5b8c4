#pragma once

#include "learning/assertions.hpp"

namespace blendspace::learning {

/// Collective. Writes what graph::Graph reads. Each rank lays out its own concepts' edges.
void save_graph(parallel::ArraySink& sink, const Base& base, const WeightedTriples& assertions);

/// Collective. Writes what the embeddings need of the graph when they are used alone: the denials,
/// and which relations have loops.
void save_exceptions(parallel::ArraySink& sink, const Base& base,
                     const WeightedTriples& assertions);

}  // namespace blendspace::learning
