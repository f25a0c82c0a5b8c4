#pragma once

#include "parallel/arrays.hpp"
#include "svd/block/plan.hpp"

/// The block solver's state as a checkpoint holds it, for any number of ranks.
namespace blendspace::svd {

/// How far a solve has come, beside its vectors.
struct SolverState {
  /// Unfiltered steps to estimate the spectrum; more of them until the dominant vectors can be
  /// locked; the rest. A checkpoint holds the number.
  enum class Stage { surveying, deflating, finishing } stage = Stage::surveying;
  FilterPlan plan;
  double tolerance = 0;
  Index iterations = 0;
  /// Since the basis was last begun.
  Index steps = 0;
  Index next_check = 0;
};

/// Collective.
template <class T>
void save_state(parallel::ArraySink& sink, const Lanczos<T>& lanczos, const SolverState& state);
template <class T>
void load_state(const parallel::ArraySource& saved, Lanczos<T>& lanczos, SolverState& state);

}  // namespace blendspace::svd
