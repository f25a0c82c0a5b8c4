#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "pipeline/defaults.hpp"
#include "pipeline/estimate.hpp"

namespace blendspace::pipeline {

BuildEstimate dry_run(const recipe::Recipe& recipe, int launched_ranks) {
  validate(recipe);
  check_method_options(recipe);
  const Shape shape = sample_shape(recipe);
  require_rank_within_limit(recipe, shape);

  // The header leaves room for the estimate's error.
  constexpr double margin = 1.3;
  const bool has_limit = !recipe.memory_per_rank.empty();
  const double limit = has_limit ? recipe::parse_bytes(recipe.memory_per_rank)
                                 : std::min(recipe::parse_bytes("4G"), available_memory());
  const Index ranks = std::max<Index>(launched_ranks, ranks_to_fit(recipe, shape, limit / margin));
  const double memory = memory_per_rank(recipe, shape, ranks);
  if (has_limit && memory > limit)
    fail("no number of ranks fits this build into {} each; raise --memory-per-rank, or lower -k",
         recipe.memory_per_rank);
  const double requested = has_limit ? std::min(margin * memory, limit) : margin * memory;

  // A row crosses the network once for each node, so the fewer and fuller they are, the better.
  const auto that_fit = static_cast<Index>(available_memory() / requested);
  const Index ranks_per_node =
      std::clamp<Index>(std::min<Index>(that_fit, available_cores()), 1, ranks);

  // A core does about this many cells times axes in a second; the rest is for slow disks.
  constexpr double rate = 1e7;
  constexpr double spare_minutes = 15;
  constexpr double speedup_power = 0.7;
  const auto minutes =
      static_cast<Index>(spare_minutes + shape.cells * static_cast<double>(recipe.rank) / rate /
                                             60 / std::pow(ranks, speedup_power));
  const double largest_index =
      std::max({shape.rows, shape.columns, shape.cells / static_cast<double>(ranks)});

  return {.records = std::llround(shape.records),
          .rows = std::llround(shape.rows),
          .columns = std::llround(shape.columns),
          .nonzeros = std::llround(shape.cells),
          .ranks = launched_ranks,
          .memory_per_rank = std::llround(memory_per_rank(recipe, shape, launched_ranks)),
          .suggested_ranks = ranks,
          .suggested_memory_per_rank = std::llround(memory),
          .disk = std::llround(model_bytes(recipe, shape)),
          .index_bits = largest_index > std::numeric_limits<std::int32_t>::max() ? 64 : 32,
          .sbatch = fmt::format(
              "#SBATCH --ntasks={}\n#SBATCH --mem-per-cpu={}M\n#SBATCH --time={}:{:02}:00\n#SBATCH "
              "--distribution=block,Pack\n#SBATCH --signal=B:USR1@300\n#SBATCH --requeue\n",
              ranks, std::llround(std::ceil(requested / (1 << 20))), minutes / 60, minutes % 60),
          .available_memory = std::llround(available_memory()),
          .suggested_ranks_per_node = ranks_per_node,
          .suggested_nodes = (ranks + ranks_per_node - 1) / ranks_per_node};
}

}  // namespace blendspace::pipeline
