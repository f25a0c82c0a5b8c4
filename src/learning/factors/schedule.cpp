#include "learning/factors/schedule.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/log.hpp"

namespace blendspace::learning {

namespace {

constexpr const char* counts_path = "/schedule/counts";
constexpr const char* best_path = "/schedule/best_mrr";

/// A pass that raises the mean reciprocal rank by less than this share is a setback.
constexpr double least_gain = 0.008;
/// The first passes only leave the random start behind.
constexpr Index passes_before_judging = 3;
constexpr Index most_setbacks = 3;
constexpr float slowing = 0.4F;

void make_pass(FactorTrainer& trainer, Schedule& schedule, float pace, const Pause& pause) {
  trainer.begin_pass(schedule.pass);
  Progress progress(fmt::format("pass {}", schedule.pass + 1));
  while (schedule.step < trainer.steps()) {
    trainer.take_step(schedule.step++, pace);
    progress.update(static_cast<double>(schedule.step), static_cast<double>(trainer.steps()));
    pause();
  }
  ++schedule.pass;
  schedule.step = 0;
}

}  // namespace

void Schedule::save(parallel::ArraySink& sink) const {
  sink.write_once(counts_path, std::array{pass, step, setbacks, closing_passes});
  sink.write_once(best_path, std::array{best_mrr});
}

Schedule Schedule::load(const parallel::ArraySource& saved) {
  const Buffer<Index> counts = saved.read<Index>(counts_path);
  return {counts.at(0), counts.at(1), counts.at(2), counts.at(3),
          saved.read<double>(best_path).at(0)};
}

void train_until_flat(const Base& base, const graph::Graph& graph, const HeldOut& held_out,
                      FactorTrainer& trainer, const FactorState& state, Schedule& schedule,
                      const Pause& pause) {
  while (schedule.setbacks < most_setbacks && schedule.pass < base.recipe.learning.passes) {
    make_pass(trainer, schedule, std::pow(slowing, static_cast<float>(schedule.setbacks)), pause);
    const double mrr = held_out_mrr(base, graph, state, held_out);
    if (schedule.pass > passes_before_judging && mrr <= schedule.best_mrr * (1 + least_gain))
      ++schedule.setbacks;
    schedule.best_mrr = std::max(schedule.best_mrr, mrr);
    log::note(fmt::format("factors, pass {}: held-out MRR {:.4f}", schedule.pass, mrr));
  }
  if (schedule.setbacks < most_setbacks)
    log::note(
        fmt::format("the factors were still gaining at --passes {}", base.recipe.learning.passes));
}

void close_training(FactorTrainer& trainer, Schedule& schedule, const Pause& pause) {
  for (; schedule.closing_passes > 0; --schedule.closing_passes)
    make_pass(
        trainer, schedule,
        std::pow(slowing, static_cast<float>(2 * (passes_for_more - schedule.closing_passes))),
        pause);
}

}  // namespace blendspace::learning
