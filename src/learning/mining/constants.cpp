#include <tsl/robin_map.h>

#include <algorithm>
#include <cmath>

#include "core/log.hpp"
#include "learning/mining/mining.hpp"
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

struct KeyHash {
  std::size_t operator()(std::uint64_t key) const { return mix(key); }
};

class ConstantMiner {
 public:
  explicit ConstantMiner(const graph::Graph& graph) : graph_(graph) {}

  void mine(Concept owner, const graph::Run& run, Buffer<ConstantRule>& kept) {
    if (run.ends.size() < 2 || relation_of(run.slot) >= graph_.codes.stated) return;
    const std::size_t read = std::min(predict::most_ends_tried, run.ends.size());
    tsl::robin_map<std::uint64_t, std::uint32_t, KeyHash> counts;
    for (std::size_t i = 0; i < read; ++i) {
      graph_.for_each_run(run.ends[i * run.ends.size() / read], [&](const graph::Run& other) {
        if (other.ends.size() > widest_body_run) return;
        for (const Concept constant : other.ends)
          ++counts[std::uint64_t{other.slot} << 32 | constant];
      });
    }
    rules_.clear();
    for (const auto& [key, count] : counts) {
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
  std::vector<ConstantRule> rules_;
};

}  // namespace

void mine_constants(parallel::ArraySink& sink, const Base& base, const graph::Graph& graph) {
  ConstantMiner miner(graph);
  Progress progress("mining constants");
  Buffer<std::uint64_t> starts{0};
  Buffer<ConstantRule> rules;
  for (Index i = 0; i < base.owners.size(); ++i) {
    const auto owner = static_cast<Concept>(base.owners.begin() + i);
    graph.for_each_run(owner, [&](const graph::Run& run) {
      miner.mine(owner, run, rules);
      starts.push_back(rules.size());
    });
    progress.update(static_cast<double>(i), static_cast<double>(base.owners.size()));
  }
  sink.write_offsets(model::schema::learned::constant_starts, starts);
  parallel::write_structs<std::uint32_t>(sink, model::schema::learned::constant_rules, rules);
  log::note("mined " + counted(base.comm.sum(std::ssize(rules)), "rule with constants",
                               "rules with constants"));
}

}  // namespace blendspace::learning
