#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "pipeline/defaults.hpp"
#include "pipeline/estimate.hpp"
#include "pipeline/learn.hpp"
#include "query/session.hpp"

namespace blendspace::pipeline {

namespace {

struct Needs {
  Shape shape;
  std::function<double(Index ranks)> memory_on;
  /// On one core.
  double seconds;
  double disk;
};

BuildEstimate plan_for(const Needs& needs, const std::string& memory_limit, int launched_ranks) {
  const Shape& shape = needs.shape;
  // The header leaves room for the estimate's error.
  constexpr double margin = 1.3;
  const bool has_limit = !memory_limit.empty();
  const double limit = has_limit ? recipe::parse_bytes(memory_limit)
                                 : std::min(recipe::parse_bytes("4G"), available_memory());
  // More ranks are suggested for what would take longer than this on those that it needs.
  constexpr double patient_seconds = 3600;
  constexpr double speedup_power = 0.85;
  constexpr double most_ranks_for_speed = 256;
  const auto for_speed = static_cast<Index>(
      std::min(most_ranks_for_speed,
               std::ceil(std::pow(needs.seconds / patient_seconds, 1 / speedup_power))));
  const Index ranks =
      std::max({Index{launched_ranks}, for_speed, ranks_to_fit(needs.memory_on, limit / margin)});
  const double memory = needs.memory_on(ranks);
  if (has_limit && memory > limit)
    fail("no number of ranks fits this build into {} each; raise --memory-per-rank, or lower -k",
         memory_limit);

  const double requested = has_limit ? std::min(margin * memory, limit) : margin * memory;

  // A row crosses the network once for each node, so the fewer and fuller they are, the better.
  const auto that_fit = static_cast<Index>(available_memory() / requested);
  const Index ranks_per_node =
      std::clamp<Index>(std::min<Index>(that_fit, available_cores()), 1, ranks);

  const auto seconds_on = [&](Index count) {
    return needs.seconds / std::pow(count, speedup_power);
  };
  // For slower cores, and for slow disks.
  constexpr double time_margin = 2;
  constexpr double spare_minutes = 15;
  const auto minutes = static_cast<Index>(spare_minutes + time_margin * seconds_on(ranks) / 60);

  const double largest_index =
      std::max({shape.rows, shape.columns, shape.cells / static_cast<double>(ranks)});

  return {.records = std::llround(shape.records),
          .rows = std::llround(shape.rows),
          .columns = std::llround(shape.columns),
          .nonzeros = std::llround(shape.cells),
          .ranks = launched_ranks,
          .memory_per_rank = std::llround(needs.memory_on(launched_ranks)),
          .suggested_ranks = ranks,
          .suggested_memory_per_rank = std::llround(memory),
          .disk = std::llround(needs.disk),
          .index_bits = largest_index > std::numeric_limits<std::int32_t>::max() ? 64 : 32,
          .sbatch = fmt::format(
              "#SBATCH --ntasks={}\n#SBATCH --mem-per-cpu={}M\n#SBATCH --time={}:{:02}:00\n#SBATCH "
              "--distribution=block,Pack\n#SBATCH --signal=B:USR1@300\n#SBATCH --requeue\n",
              ranks, std::llround(std::ceil(requested / (1 << 20))), minutes / 60, minutes % 60),
          .available_memory = std::llround(available_memory()),
          .suggested_ranks_per_node = ranks_per_node,
          .suggested_nodes = (ranks + ranks_per_node - 1) / ranks_per_node,
          .seconds = std::llround(std::ceil(seconds_on(launched_ranks)))};
}

}  // namespace

BuildEstimate dry_run(const recipe::Recipe& recipe, int launched_ranks) {
  validate(recipe);
  check_method_options(recipe);
  const Shape shape = sample_shape(recipe);
  require_rank_within_limit(recipe, shape);
  // A core does about this many cells times axes in a second.
  constexpr double rate = 3e7;
  const double model = model_bytes(recipe, shape);
  JobCost learning;
  if (recipe.learning.learn) {
    learning = cost_of(GraphJob::learn, recipe, {shape.rows, shape.records, shape.columns});
    learning.disk += model;
  }
  const auto memory_on = [&](Index ranks) {
    return std::max(memory_per_rank(recipe, shape, ranks), learning.memory_per_rank(ranks));
  };
  return plan_for(
      {shape, memory_on, shape.cells * static_cast<double>(recipe.rank) / rate + learning.seconds,
       model + learning.disk},
      recipe.memory_per_rank, launched_ranks);
}

BuildEstimate dry_run(GraphJob job, const std::string& model, const recipe::Settings& settings,
                      int launched_ranks) {
  const query::Session session(model);
  session.model.require_cells("this job");
  const model::Description& description = session.model.description;
  recipe::Recipe recipe = session.model.recipe;
  recipe::apply(recipe, settings);
  if (job == GraphJob::learn) require_learnable(recipe, description, session.model.relations);
  if (job == GraphJob::complete || job == GraphJob::audit) session.predictor.learned();
  Shape shape{.rows = static_cast<double>(description.rows),
              .columns = static_cast<double>(description.columns),
              .cells = static_cast<double>(description.nonzeros)};
  for (const model::SourceSummary& source : description.sources) {
    if (source.content == model::Content::assertions)
      shape.records += static_cast<double>(source.account.used);
  }
  JobCost cost =
      cost_of(job, recipe, {shape.rows, shape.records, std::max(0.0, shape.columns - shape.rows)});
  if (job == GraphJob::learn) cost.disk += model_bytes(recipe, shape);
  return plan_for(
      {shape, [&](Index ranks) { return cost.memory_per_rank(ranks); }, cost.seconds, cost.disk},
      "", launched_ranks);
}

}  // namespace blendspace::pipeline
