#pragma once

#include "learning/factors/trainer.hpp"

namespace blendspace::learning {

/// How far the training of the factors has come. A checkpoint holds it.
struct Schedule {
  Index pass = 0;
  Index step = 0;
  /// The passes over all assertions that are still to come once the ranker is fitted.
  Index closing_passes = 0;

  void save(parallel::ArraySink& sink) const;
  static Schedule load(const parallel::ArraySource& saved);
};

/// In floats. By default a vector has 128 complex numbers, and fewer where so many would make the
/// file huge: in such graphs most concepts have too few assertions to fill them anyway.
std::size_t vector_width(const recipe::Learning& options, Index concepts);

/// The factors' budget. The ranker gains little from them once they are roughly right, so a larger
/// base gets fewer passes, and the time grows more slowly than it does.
Index passes_for(double assertions);
/// The passes that teach trained factors some further assertions.
Index closing_passes_for(double assertions);
/// Their rate, up to 1. For a few added assertions, the full rate would only shake up factors that
/// have settled.
double closing_rate_for(double assertions, double added);

/// Collective. Makes the schedule's next pass, as the one after `done` of `all`. The learning rate
/// falls to nothing over those.
void make_pass(FactorTrainer& trainer, Schedule& schedule, Index done, Index all,
               const Pause& pause, double full_rate = 1);

}  // namespace blendspace::learning
