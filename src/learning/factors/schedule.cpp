#include "learning/factors/schedule.hpp"

#include <algorithm>
#include <cmath>

#include "core/log.hpp"
#include "core/simd.hpp"

namespace blendspace::learning {
namespace {

/// The third number is not used.
constexpr const char* counts_path = "/schedule/counts";

}  // namespace

void Schedule::save(parallel::ArraySink& sink) const {
  sink.write_once(counts_path, std::array<Index, 4>{pass, step, 0, closing_passes});
}

Schedule Schedule::load(const parallel::ArraySource& saved) {
  const Buffer<Index> counts = saved.read<Index>(counts_path);
  return {counts.at(0), counts.at(1), counts.at(3)};
}

std::size_t vector_width(const recipe::Learning& options, Index concepts) {
  constexpr Index usual_dimensions = 128;
  constexpr Index fewest_dimensions = 32;
  constexpr Index usual_numbers = 32'000'000;
  const Index fitting =
      std::clamp(usual_numbers / std::max<Index>(1, concepts), fewest_dimensions, usual_dimensions);
  return simd::padded(2 * options.dimensions.value_or(fitting));
}

Index passes_for(double assertions) {
  constexpr double usual = 12;
  // A base below the first size gets more, which cost little. Past the second it gets fewer.
  constexpr double small = 30'000;
  constexpr double large = 300'000;
  constexpr double falling_power = 1.0 / 3;
  constexpr Index fewest = 3;
  constexpr Index most = 30;
  const double passes = usual * std::max(1.0, small / assertions) *
                        std::pow(std::min(1.0, large / assertions), falling_power);
  return std::clamp<Index>(std::llround(passes), fewest, most);
}

Index closing_passes_for(double assertions) {
  constexpr Index passes_for_two = 8;
  return passes_for(assertions) >= passes_for_two ? 2 : 1;
}

double closing_rate_for(double assertions, double added) {
  constexpr double share_for_full_rate = 0.04;
  constexpr double least_rate = 0.15;
  if (closing_passes_for(assertions) == 1) return 1;
  return std::clamp(added / assertions / share_for_full_rate, least_rate, 1.0);
}

void make_pass(FactorTrainer& trainer, Schedule& schedule, Index done, Index all,
               const Pause& pause, double full_rate) {
  // The rate is full until this share of the steps are left.
  constexpr double slowing_share = 0.4;
  const auto steps = static_cast<double>(trainer.steps());
  schedule.step = std::min(schedule.step, trainer.steps() - 1);
  trainer.begin_pass(schedule.pass, schedule.step);
  Progress progress(fmt::format("training the factors, pass {} of {}", done + 1, all));
  while (schedule.step < trainer.steps()) {
    const double left =
        1 - (static_cast<double>(done) + static_cast<double>(schedule.step) / steps) /
                static_cast<double>(all);
    trainer.take_step(schedule.step++,
                      static_cast<float>(full_rate * std::min(1.0, left / slowing_share)));
    progress.update(static_cast<double>(schedule.step), steps);
    if (schedule.step < trainer.steps()) pause();
  }
  trainer.end_pass();
  ++schedule.pass;
  schedule.step = 0;
}

}  // namespace blendspace::learning
