#include "cli/asking/output.hpp"
#include "cli/building/commands.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "pipeline/defaults.hpp"
#include "pipeline/estimate.hpp"
#include "pipeline/unused_options.hpp"

#include <algorithm>
#include <cmath>
#include <string>

namespace blendspace::cli {

void print_dry_run(const recipe::Recipe& recipe, int launched_ranks, bool as_json) {
  pipeline::validate(recipe);
  pipeline::check_method_options(recipe);
  const pipeline::Shape shape = pipeline::sample_shape(recipe);
  require_rank_within_limit(recipe, shape);
  // The header leaves room for the estimate's error.
  constexpr double margin = 1.3;
  const bool has_limit = !recipe.memory_per_rank.empty();
  const double limit = recipe::parse_bytes(has_limit ? recipe.memory_per_rank : "4G");
  const Index ranks = std::max<Index>(launched_ranks, ranks_to_fit(recipe, shape, limit / margin));
  const double memory = memory_per_rank(recipe, shape, ranks);
  if (has_limit && memory > limit)
    fail("no number of ranks fits this build into {} each; raise --memory-per-rank, or lower -k",
         recipe.memory_per_rank);
  constexpr double most_32_bit = 2147483647;
  const int index_bits =
      std::max({shape.rows, shape.columns, shape.cells / static_cast<double>(ranks)}) > most_32_bit
          ? 64
          : 32;
  // A core does about this many cells times axes in a second; the rest is for slow disks.
  constexpr double rate = 1e7;
  const auto minutes = static_cast<Index>(15 + shape.cells * static_cast<double>(recipe.rank) /
                                                   rate / 60 / std::pow(ranks, 0.7));
  const std::string header = fmt::format(
      "#SBATCH --ntasks={}\n#SBATCH --mem-per-cpu={}M\n#SBATCH --time={}:{:02}:00\n#SBATCH "
      "--signal=B:USR1@300\n#SBATCH --requeue\n",
      ranks,
      std::llround(
          std::ceil(std::min(margin * memory, has_limit ? limit : margin * memory) / (1 << 20))),
      minutes / 60, minutes % 60);
  const double here = memory_per_rank(recipe, shape, launched_ranks);
  const double disk = model_bytes(recipe, shape);
  if (as_json) {
    return fmt::print("{}", json_line({{"records", std::llround(shape.records)},
                                       {"rows", std::llround(shape.rows)},
                                       {"columns", std::llround(shape.columns)},
                                       {"nonzeros", std::llround(shape.cells)},
                                       {"ranks", launched_ranks},
                                       {"memory_per_rank", std::llround(here)},
                                       {"suggested_ranks", ranks},
                                       {"suggested_memory_per_rank", std::llround(memory)},
                                       {"disk", std::llround(disk)},
                                       {"index_bits", index_bits},
                                       {"sbatch", header}}));
  }
  fmt::print("# Estimated from a sample: {} records, {} rows by {} columns, {} cells\n",
             with_commas(std::llround(shape.records)), with_commas(std::llround(shape.rows)),
             with_commas(std::llround(shape.columns)), with_commas(std::llround(shape.cells)));
  fmt::print(
      "# Memory per rank: {} on {}{}\n", in_bytes(here), launched_ranks,
      ranks != launched_ranks ? fmt::format(", or {} on {} ranks", in_bytes(memory), ranks) : "");
  fmt::print("# Disk: {}. Indices: {}-bit{}\n{}", in_bytes(disk), index_bits,
             index_bits == 64 ? ", so build Blendspace with the preset index64" : "", header);
}

}  // namespace blendspace::cli
