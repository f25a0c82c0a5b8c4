#pragma once

#include "parallel/arrays.hpp"
#include "svd/block/plan.hpp"

/// The block solver's state as a checkpoint holds it, for any number of ranks.
namespace blendspace::svd {

/// How far a solve has come, beside its vectors.
struct Course {
  /// Plain steps to see the spectrum; more of them until the dominant vectors converge; the rest.
  enum class Stage { surveying, peeling, finishing } stage = Stage::surveying;
  Plan plan;
  double tolerance = 0;
  Index iterations = 0;
  /// Since the basis was last begun.
  Index steps = 0;
  Index next_check = 0;
};

/// Collective.
template <class T>
void save_state(parallel::ArraySink& sink, const Lanczos<T>& lanczos, const Course& course);
template <class T>
void load_state(const parallel::ArraySource& saved, Lanczos<T>& lanczos, Course& course);

}  // namespace blendspace::svd
