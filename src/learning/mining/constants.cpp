#include <algorithm>

#include "core/log.hpp"
#include "learning/mining/by_concept.hpp"
#include "model/schema.hpp"

namespace blendspace::learning {
namespace {

using predict::ConstantRule;

/// Narrow runs are the most, and their rules the weakest.
std::size_t narrowest_affordable(const graph::Graph& graph) {
  constexpr std::size_t narrowest = predict::narrowest_mined_run;
  const auto cost_of = [&](const graph::Run& run, Concept end) {
    const auto size = static_cast<double>(run.ends.size());
    double bodies = 0;
    if (size >= narrowest && relation_of(run.slot) < graph.codes.stated)
      predict::for_each_body(graph, end, [&](Slot /*slot*/, Concept /*constant*/) { ++bodies; });
    return SizedCost{run.ends.size(), bodies * std::min(1.0, predict::most_ends_tried / size)};
  };
  const std::optional<std::size_t> beyond = first_beyond_budget(graph, cost_of, std::greater());
  if (!beyond) return narrowest;
  log::note(
      fmt::format("to keep within their budget, rules with constants need {} assertions "
                  "that share a relation and an end",
                  *beyond + 1));
  return *beyond + 1;
}

void keep_constants(const GraphChange& change, Concept owner, Lists<ConstantRule>& lists) {
  change.earlier_graph().for_each_run(change.earlier_number(owner), [&](const graph::Run& run) {
    for (ConstantRule rule : change.earlier_rules().constants(run)) {
      rule.constant = change.present_number(rule.constant);
      if (rule.constant != no_concept) lists.rows.push_back(rule);
    }
    lists.end_list();
  });
}

}  // namespace

void mine_constants(parallel::ArraySink& sink, const Mining& mining) {
  const Base& base = mining.base;
  std::size_t narrowest = 0;
  base.comm.agree([&] { narrowest = narrowest_affordable(mining.graph); });
  predict::ConstantMiner miner(mining.graph, narrowest);
  const Lists<ConstantRule> found = mine_by_concept<ConstantRule>(
      mining, "mining constants", [&](Concept owner, Lists<ConstantRule>& lists) {
        if (mining.change != nullptr && !mining.change->has_changed(owner))
          return keep_constants(*mining.change, owner, lists);
        mining.graph.for_each_run(owner, [&](const graph::Run& run) {
          std::ranges::copy(miner.mine(owner, run), std::back_inserter(lists.rows));
          lists.end_list();
        });
      });
  const Buffer<ConstantRule>& rules = found.rows;
  sink.write_offsets(model::schema::learned::constant_starts, found.starts());
  parallel::write_structs<std::uint32_t>(sink, model::schema::learned::constant_rules, rules);

  log::note("mined " + counted(base.comm.sum(std::ssize(rules)), "rule with constants",
                               "rules with constants"));
}

}  // namespace blendspace::learning
