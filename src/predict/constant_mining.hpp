#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "graph/graph.hpp"
#include "predict/path_mining.hpp"

namespace blendspace::predict {

/// A rule with constants is tried on an even sample of at most this many ends of its run.
inline constexpr std::size_t most_ends_tried = 300;
/// A run with fewer ends has no rules.
inline constexpr std::size_t narrowest_mined_run = 2;

/// Belongs to a run, and says that what has `slot` to `constant` tends to be among the run's ends.
struct ConstantRule {
  Slot slot;
  Concept constant;
  /// The concepts that have that step, and how many of them are in the run.
  std::uint32_t reached;
  std::uint32_t right;

  float confidence() const {
    return static_cast<float>(right) / (static_cast<float>(reached) + assumed_failures);
  }
};

/// Calls `visit(slot, constant)` for the edges of a concept that may be a rule's body.
template <class Visit>
void for_each_body(const graph::Graph& graph, Concept holder, Visit visit) {
  // One edge among more than this many of its kind says little about a concept.
  constexpr std::size_t widest_body_run = 100;
  constexpr std::size_t most_body_edges = 2000;
  std::size_t read = 0;
  for (auto [number, end] = graph.runs_of(holder); number < end && read < most_body_edges;
       ++number) {
    const graph::Run run = graph.run_at(number);
    if (run.ends.size() > widest_body_run) continue;
    read += run.ends.size();
    for (const Concept constant : run.ends) visit(run.slot, constant);
  }
}

/// Finds the other edges that the ends of a run tend to have. For one thread.
class ConstantMiner {
 public:
  ConstantMiner(const graph::Graph& graph, std::size_t narrowest)
      : graph_(graph), narrowest_(narrowest) {}

  /// Ascending by slot and constant. Valid until the next call.
  std::span<const ConstantRule> mine(Concept owner, const graph::Run& run);

 private:
  struct Counted {
    std::uint64_t body;
    std::uint32_t count;
  };
  /// By open addressing, in a table that is cleared in the time that it took to fill.
  void count_bodies();

  const graph::Graph& graph_;
  std::size_t narrowest_;
  std::vector<std::uint64_t> bodies_;
  std::vector<std::uint32_t> places_;
  std::vector<Counted> counted_;
  std::vector<ConstantRule> rules_;
};

}  // namespace blendspace::predict
