#include "commands/building/building.hpp"
#include "core/log.hpp"

namespace blendspace::commands {
namespace {

Value dry_run_record(const BuildEstimate& need) {
  return {{"records", need.records},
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
          {"seconds", need.seconds},
          {"disk", need.disk},
          {"index_bits", need.index_bits},
          {"sbatch", need.sbatch}};
}

std::string dry_run_text(const BuildEstimate& need) {
  const auto size = [](Index bytes) { return in_bytes(static_cast<double>(bytes)); };
  const std::string suggestion =
      need.suggested_ranks == need.ranks
          ? ""
          : fmt::format(", or {} on {} ranks", size(need.suggested_memory_per_rank),
                        need.suggested_ranks);
  constexpr Index minute = 60;
  const std::string time = need.seconds < 2 * minute ? counted(need.seconds, "second")
                                                     : counted(need.seconds / minute, "minute");
  return fmt::format(
      "# Estimated for {} records, {} rows by {} columns, {} cells\n"
      "# Memory per rank: {} on {}{}\n"
      "# Time: about {} on {}\n"
      "# This machine allows {}. On machines like it: {} of {}\n"
      "# Disk: {}. Indices: {}-bit{}\n{}",
      with_commas(need.records), with_commas(need.rows), with_commas(need.columns),
      with_commas(need.nonzeros), size(need.memory_per_rank), need.ranks, suggestion, time,
      need.ranks, size(need.available_memory), counted(need.suggested_nodes, "node"),
      counted(need.suggested_ranks_per_node, "rank"), size(need.disk), need.index_bits,
      need.index_bits == 64 ? ", so build Blendspace with the preset index64" : "", need.sbatch);
}

}  // namespace

Argument dry_run_flag() {
  return arg::flag("dry-run", "estimate time, memory and disk, and print an #SBATCH header");
}

void reply_with_estimate(const Request& request, const std::function<BuildEstimate(int)>& estimate,
                         Reply& reply) {
  request.ranks->on_first([&] {
    const BuildEstimate need = estimate(request.ranks->size());
    reply.record = dry_run_record(need);
    reply.text = dry_run_text(need);
  });
}

}  // namespace blendspace::commands
