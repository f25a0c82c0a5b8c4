
#include <fmt/format.h>

#include "cli/asking/commands.hpp"
#include "cli/output.hpp"
#include "commands/building/commands.hpp"
#include "core/log.hpp"
#include "recipe/settings.hpp"

namespace blendspace::cli {
namespace {

void print_dry_run(const BuildEstimate& need, bool as_json) {
  if (as_json) {
    return print_result(json_line({{"records", need.records},
                                   {"rows", need.rows},
                                   {"columns", need.columns},
                                   {"nonzeros", need.nonzeros},
                                   {"ranks", need.ranks},
                                   {"memory_per_rank", need.memory_per_rank},
                                   {"suggested_ranks", need.suggested_ranks},
                                   {"suggested_memory_per_rank", need.suggested_memory_per_rank},
                                   {"suggested_ranks_per_node", need.suggested_ranks_per_node},
                                   {"suggested_nodes", need.suggested_nodes},
                                   {"available_memory", need.available_memory},
                                   {"disk", need.disk},
                                   {"index_bits", need.index_bits},
                                   {"sbatch", need.sbatch}}));
  }
  const auto size = [](Index bytes) { return in_bytes(static_cast<double>(bytes)); };
  print_result(
      fmt::format("# Estimated from a sample: {} records, {} rows by {} columns, {} cells\n",
                  with_commas(need.records), with_commas(need.rows), with_commas(need.columns),
                  with_commas(need.nonzeros)));
  print_result(
      fmt::format("# Memory per rank: {} on {}{}\n", size(need.memory_per_rank), need.ranks,
                  need.suggested_ranks != need.ranks
                      ? fmt::format(", or {} on {} ranks", size(need.suggested_memory_per_rank),
                                    need.suggested_ranks)
                      : ""));
  print_result(fmt::format("# This machine allows {}. On machines like it: {} of {}\n",
                           size(need.available_memory), counted(need.suggested_nodes, "node"),
                           counted(need.suggested_ranks_per_node, "rank")));
  print_result(fmt::format(
      "# Disk: {}. Indices: {}-bit{}\n{}", size(need.disk), need.index_bits,
      need.index_bits == 64 ? ", so build Blendspace with the preset index64" : "", need.sbatch));
}

void run_build(const Arguments& arguments, const Ranks& ranks) {
  const BuildOptions options = options_of(arguments);
  if (arguments.has("dry-run"))
    return ranks.on_first([&] {
      print_dry_run(estimate_build(arguments.positional, options, ranks.size()),
                    arguments.has("json"));
    });

  describe_output(build(comm_of(ranks), arguments.positional, options), arguments, ranks);
}

}  // namespace

Command build_command() {
  return {
      .name = "build",
      .usage = "[NAME=]PATH... -o MODEL",
      .summary =
          "Read sources, blend and factor them, and write a model.\n"
          "A PATH is a file, a folder of shards or a quoted glob; a repeated NAME adds shards. An\n"
          "option marked [NAME=] is for one source or, without NAME, for all. Run it alone, or\n"
          "under mpirun or srun.",
      .examples = {"blendspace build facts.tsv --learn -o model.h5",
                   "blendspace build documents.jsonl --keep-text -o corpus.h5",
                   "blendspace build table.csv --format table --method pca -k 2 -o pca.h5",
                   ("mpirun -n 2 blendspace build cn=conceptnet/ wn=/usr/share/wordnet --weight "
                    "wn=0.4 -o model.h5"),
                   "blendspace build en=en.tsv fr=fr.tsv --bridge en:fr=dictionary.tsv -o both.h5",
                   "blendspace build documents.jsonl --method lda -k 50 --keep-text -o topics.h5",
                   "srun --mpi=pmix blendspace build --recipe big.toml --checkpoint state/"},
      .flags = recipe_flags(
          api::Task::build,
          {{"dry-run", "",
            "estimate shape, memory and disk from a sample, and print an #SBATCH header"}}),
      .launch = Launch::always,
      .run = run_build};
}

}  // namespace blendspace::cli
