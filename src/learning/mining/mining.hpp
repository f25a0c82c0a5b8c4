#pragma once

#include <span>
#include <string>

#include "learning/factors/schedule.hpp"
#include "predict/rules.hpp"

namespace blendspace::learning {

/// Together these write what predict::Rules reads. All are collective, and their results do not
/// depend on the rank count. The graph is mapped, so a rank reads only what its own work touches.

/// For each relation: finds the paths that join a sample of its assertions, and tries the commonest
/// on a sample of the concepts that have it. The ranks share out the samples.
void mine_paths(parallel::ArraySink& sink, const Base& base, const graph::Graph& graph,
                const Pause& pause);

/// For each run of this rank's concepts: the other edges that its ends tend to have.
void mine_constants(parallel::ArraySink& sink, const Base& base, const graph::Graph& graph);

/// For each of this rank's concepts: those that share the most rare edges with it.
void mine_analogues(parallel::ArraySink& sink, const Base& base, const graph::Graph& graph);

void mine_profiles(parallel::ArraySink& sink, const Base& base, const graph::Graph& graph);

}  // namespace blendspace::learning
