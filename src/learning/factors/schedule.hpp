#pragma once

#include <functional>

#include "learning/factors/trainer.hpp"
#include "learning/held_out.hpp"

namespace blendspace::learning {

/// How far the training of the factors has come. A checkpoint holds it.
struct Schedule {
  Index pass = 0;
  Index step = 0;
  /// The passes that gained too little. Each lowers the learning rate.
  Index setbacks = 0;
  /// The passes over all assertions that are still to come once the ranker is fitted.
  Index closing_passes = 0;
  double best_mrr = 0;

  void save(parallel::ArraySink& sink) const;
  static Schedule load(const parallel::ArraySource& saved);
};

/// Collective, and called often during long work: the moment at which a checkpoint may be saved.
using Pause = std::function<void()>;

/// Collective. Makes passes until the held-out assertions stop gaining, or `--passes` is reached.
void train_until_flat(const Base& base, const graph::Graph& graph, const HeldOut& held_out,
                      FactorTrainer& trainer, const FactorState& state, Schedule& schedule,
                      const Pause& pause);

/// The passes that teach trained factors some further assertions.
inline constexpr Index passes_for_more = 2;

/// Collective. Makes the schedule's closing passes.
void close_training(FactorTrainer& trainer, Schedule& schedule, const Pause& pause);

/// Collective. The filtered mean reciprocal rank that the factors give an even sample of the
/// held-out assertions, from both ends. Each rank counts the better negatives among its own
/// concepts.
double held_out_mrr(const Base& base, const graph::Graph& graph, const FactorState& state,
                    const HeldOut& held_out);

}  // namespace blendspace::learning
