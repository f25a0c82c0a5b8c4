#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "graph/places.hpp"

namespace blendspace::predict {

inline constexpr std::size_t longest_path = 5;
/// The slots of a path from an assertion's start to its end, filled up with `no_slot`.
using Body = std::array<Slot, longest_path>;

inline std::size_t length_of(const Body& body) {
  return std::ranges::find(body, no_slot) - body.begin();
}
Body body_of(std::initializer_list<Slot> slots);
/// The same path from its other end.
Body reversed(const Body& body);

/// A path never visits a concept twice. Its *branching* is the product of the degrees of the
/// concepts that it passes through, and its *flow* is 1 / √branching: a path through hubs says
/// little.
///
/// Paths that branch too much are skipped, which bounds the work of any question. The test is the
/// same from either end, so an assertion has the same paths however it is asked.
struct PathLimits {
  /// For a path of two steps.
  float most_branching;
  /// For a longer one, the branching times the larger degree of its two ends may reach this.
  float budget;

  bool allow(std::size_t length, float branching, float end_degree) const {
    constexpr float least_end_degree = 60;
    return length <= 2 ? branching <= most_branching
                       : branching * std::max(end_degree, least_end_degree) <= budget;
  }
};
inline constexpr PathLimits limits_of_learning{20'000, 400'000};
/// Rules that are mined while a user waits must make do with less.
inline constexpr PathLimits limits_on_demand{2'000, 12'000};

/// All paths of one rule that lead to one concept.
struct Arrival {
  Concept end;
  /// A position among the bodies that were followed.
  std::uint16_t rule;
  graph::SourceBits sources;
  /// Summed over the paths.
  float flow;
  /// The strongest path's weakest edge.
  float strength;
};
inline constexpr std::size_t most_rules_per_relation = 2000;

/// Follows a set of rules from a concept to all that they reach. For one thread.
class Walker {
 public:
  Walker(const graph::Graph& graph, PathLimits limits)
      : graph_(graph), limits_(limits), places_(graph.concepts()) {}

  /// With a backwards `slot` the bodies are followed from their ends.
  void take_rules(std::span<const Body> bodies, Slot slot);
  /// Ascending by rule. Valid until the next call.
  std::span<const Arrival> walk(Concept from);
  /// The edges that it has looked at so far.
  Index work() const { return work_; }

 private:
  /// A node of the tree in which bodies share their beginnings.
  struct Branch {
    Slot slot = no_slot;
    /// The rule that ends here, or -1.
    int rule = -1;
    /// Its children, ascending by slot.
    std::uint32_t first = 0;
    std::uint32_t end = 0;
  };
  struct Trail {
    std::size_t length;
    float branching;
    float strength;
    graph::SourceBits sources;
  };
  void grow(std::size_t branch, std::span<const std::pair<Body, int>> bodies, std::size_t depth);
  void extend(const Branch& branch, Trail trail);
  void take_run(const Branch& child, const graph::Run& run, Trail trail);
  void merge_paths();

  const graph::Graph& graph_;
  PathLimits limits_;
  Index work_ = 0;
  std::vector<Branch> tree_;
  std::size_t rule_count_ = 0;
  std::array<Concept, longest_path> visited_{};
  std::vector<Arrival> paths_;
  std::vector<Arrival> by_rule_;
  graph::Places places_;
};

struct Path {
  Body body;
  /// From the first end up to the concept before the other.
  std::array<Concept, longest_path> visited;
  float branching;
};

/// Calls `visit` with each path between two concepts that a Walker would follow. `around_to` must
/// be centred on `to`. It is quicker from the concept of lower degree. Returns how many edges it
/// looked at.
Index for_each_path(const graph::Graph& graph, PathLimits limits, Concept from, Concept to,
                    const graph::Neighbours& around_to,
                    const std::function<void(const Path&)>& visit);

}  // namespace blendspace::predict
