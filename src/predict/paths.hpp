#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "graph/places.hpp"
#include "predict/rules.hpp"

namespace blendspace::learned {

/// A path never visits a concept twice. Its *crowd* is the product of the degrees of the concepts
/// that it passes through, and its *flow* is 1 / √crowd: a path through hubs says little. Crowded
/// paths are skipped, by a test that is the same from either end, so an assertion has the same
/// evidence however it is asked.

/// All paths of one rule that lead to one concept.
struct Arrival {
  Concept end;
  /// A position among the bodies that were followed.
  std::uint16_t rule;
  SourceBits sources;
  /// Summed over the paths.
  float flow;
  /// The strongest path's weakest edge.
  float strength;
};
inline constexpr std::size_t most_rules_per_relation = 2000;

/// Follows a set of rules from a concept to all that they reach. For one thread.
class Walker {
 public:
  explicit Walker(const Graph& graph) : graph_(graph), places_(graph.concepts()) {}

  /// With a backwards `step` the bodies are followed from their ends.
  void take_rules(std::span<const Body> bodies, Step step);
  /// Ascending by rule. Valid until the next call.
  std::span<const Arrival> walk(Concept from);

 private:
  /// A node of the tree in which bodies share their beginnings.
  struct Branch {
    Step step = no_step;
    /// The rule that ends here, or -1.
    int rule = -1;
    /// Its children, ascending by step.
    std::uint32_t first = 0;
    std::uint32_t end = 0;
  };
  struct Trail {
    std::size_t length;
    float crowd;
    float strength;
    SourceBits sources;
  };
  void grow(std::size_t branch, std::span<const std::pair<Body, int>> bodies, std::size_t depth);
  void extend(const Branch& branch, Trail trail);
  void take_run(const Branch& child, const Run& run, Trail trail);
  void merge_paths();

  const Graph& graph_;
  std::vector<Branch> tree_;
  std::size_t rule_count_ = 0;
  std::array<Concept, longest_path> visited_{};
  std::vector<Arrival> paths_;
  std::vector<Arrival> by_rule_;
  Places places_;
};

struct Path {
  Body body;
  /// From the first end up to the concept before the other.
  std::array<Concept, longest_path> visited;
  float crowd;
};

/// Calls `visit` with each path between two concepts that a Walker would follow. `around_to` must
/// be centred on `to`. It is quicker from the concept of lower degree.
void for_each_path(const Graph& graph, Concept from, Concept to, const Neighbours& around_to,
                   const std::function<void(const Path&)>& visit);

}  // namespace blendspace::learned
