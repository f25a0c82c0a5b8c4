#pragma once

#include "learning/assertions.hpp"
#include "learning/change.hpp"

namespace blendspace::learning {

struct Mining {
  const Base& base;
  const graph::Graph& graph;
  /// If it is set, only the concepts that have changed are mined, and all else is kept.
  const GraphChange* change = nullptr;
  Pause pause = [] {};
};

/// Together these write what predict::Rules reads. All are collective, and their results do not
/// depend on the rank count. The graph is mapped, so a rank reads only what its own work touches.

/// For each relation: finds the paths that join a sample of its assertions, and tries the commonest
/// on a sample of the concepts that have it.
void mine_paths(parallel::ArraySink& sink, const Mining& mining);

/// For each run: the other edges that its ends tend to have.
void mine_constants(parallel::ArraySink& sink, const Mining& mining);

/// For each concept: those that share the most rare edges with it.
void mine_analogues(parallel::ArraySink& sink, const Mining& mining);

void mine_profiles(parallel::ArraySink& sink, const Mining& mining);

}  // namespace blendspace::learning
