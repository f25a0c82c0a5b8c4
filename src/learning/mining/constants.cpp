
#include <algorithm>
#include <bit>
#include <cmath>

#include "core/log.hpp"
#include "core/sorted.hpp"
#include "learning/mining/by_concept.hpp"
#include "model/schema.hpp"

namespace blendspace::learning {
namespace {

using predict::ConstantRule;

/// One edge among more than this many of its kind says little about a concept.
constexpr std::size_t widest_body_run = 100;
/// A run keeps this many rules, and one more for each of its ends, up to a limit.
constexpr std::size_t fewest_constant_rules = 24;
constexpr std::size_t most_constant_rules = 128;
constexpr float least_constant_confidence = 0.02F;

/// Of one end's edges, this many are read at most.
constexpr std::size_t most_body_edges = 2000;

/// Calls `visit(slot, constant)` for the edges of a concept that may be a rule's body.
template <class Visit>
void for_each_body(const graph::Graph& graph, Concept holder, Visit visit) {
  std::size_t read = 0;
  for (auto [number, end] = graph.runs_of(holder); number < end && read < most_body_edges;
       ++number) {
    const graph::Run run = graph.run_at(number);
    if (run.ends.size() > widest_body_run) continue;
    read += run.ends.size();
    for (const Concept constant : run.ends) visit(run.slot, constant);
  }
}

/// Narrow runs are the most, and their rules the weakest.
std::size_t narrowest_affordable(const graph::Graph& graph) {
  constexpr std::size_t narrowest = 2;
  const auto cost_of = [&](const graph::Run& run, Concept end) {
    const auto size = static_cast<double>(run.ends.size());
    double bodies = 0;
    if (size >= narrowest && relation_of(run.slot) < graph.codes.stated)
      for_each_body(graph, end, [&](Slot /*slot*/, Concept /*constant*/) { ++bodies; });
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

/// Counts keys by open addressing, in a table that is cleared in the time that it took to fill.
class KeyCounts {
 public:
  struct Counted {
    std::uint64_t key;
    std::uint32_t count;
  };

  /// In the order of their first appearance. Valid until the next call.
  std::span<const Counted> count(std::span<const std::uint64_t> keys) {
    const int bits = std::bit_width(2 * keys.size() + 1);
    places_.assign(std::size_t{1} << bits, 0);
    counted_.clear();
    for (const std::uint64_t key : keys) {
      std::size_t at = mix(key) >> (64 - bits);
      while (places_[at] != 0 && counted_[places_[at] - 1].key != key)
        at = (at + 1) & (places_.size() - 1);
      if (places_[at] == 0) {
        counted_.push_back({key, 0});
        places_[at] = static_cast<std::uint32_t>(counted_.size());
      }
      ++counted_[places_[at] - 1].count;
    }
    return counted_;
  }

 private:
  std::vector<std::uint32_t> places_;
  std::vector<Counted> counted_;
};

class ConstantMiner {
 public:
  ConstantMiner(const graph::Graph& graph, std::size_t narrowest)
      : graph_(graph), narrowest_(narrowest) {}

  void mine(Concept owner, const graph::Run& run, Buffer<ConstantRule>& kept) {
    if (run.ends.size() < narrowest_ || relation_of(run.slot) >= graph_.codes.stated) return;
    const std::size_t read = std::min(predict::most_ends_tried, run.ends.size());
    bodies_.clear();
    for_each_spaced(run.ends, read, [&](Concept end) {
      for_each_body(graph_, end, [&](Slot slot, Concept constant) {
        bodies_.push_back(std::uint64_t{slot} << 32 | constant);
      });
    });
    rules_.clear();
    for (const auto& [key, count] : counts_.count(bodies_)) {
      ConstantRule rule{static_cast<Slot>(key >> 32), static_cast<Concept>(key)};
      // An edge to the owner itself is a path of one step.
      if (count < 2 || rule.constant == owner) continue;
      const std::size_t reached = graph_.run(rule.constant, mirror(rule.slot)).ends.size();
      rule.reached = static_cast<std::uint32_t>(reached);
      rule.right = static_cast<std::uint32_t>(std::min(reached, count * run.ends.size() / read));
      // A rule that reaches nothing new can predict nothing.
      if (rule.right < rule.reached && rule.confidence() >= least_constant_confidence)
        rules_.push_back(rule);
    }
    const auto body = [](const ConstantRule& rule) { return std::pair(rule.slot, rule.constant); };
    const std::size_t count =
        std::min({rules_.size(), fewest_constant_rules + run.ends.size(), most_constant_rules});
    std::ranges::nth_element(
        rules_, rules_.begin() + static_cast<std::ptrdiff_t>(count), {},
        [&](const ConstantRule& rule) { return std::pair(-worth(rule), body(rule)); });
    rules_.resize(count);
    std::ranges::sort(rules_, {}, body);
    kept.insert(kept.end(), rules_.begin(), rules_.end());
  }

 private:
  /// Confidence alone would keep only the rules that seldom apply.
  static float worth(const ConstantRule& rule) {
    return rule.confidence() * std::sqrt(static_cast<float>(rule.right));
  }

  const graph::Graph& graph_;
  std::size_t narrowest_;
  std::vector<std::uint64_t> bodies_;
  KeyCounts counts_;
  std::vector<ConstantRule> rules_;
};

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
  ConstantMiner miner(mining.graph, narrowest);
  const Lists<ConstantRule> found = mine_by_concept<ConstantRule>(
      mining, "mining constants", [&](Concept owner, Lists<ConstantRule>& lists) {
        if (mining.change != nullptr && !mining.change->has_changed(owner))
          return keep_constants(*mining.change, owner, lists);
        mining.graph.for_each_run(owner, [&](const graph::Run& run) {
          miner.mine(owner, run, lists.rows);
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
