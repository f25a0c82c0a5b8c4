#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "core/buffer.hpp"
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
/// Paths that branch too much are skipped. The test is the same from either end, so an assertion
/// has the same paths however it is asked, unless a walk comes to `most_work`.
struct PathLimits {
  /// For a path of two steps.
  float most_branching;
  /// For a longer one, the branching times the larger degree of its two ends may reach this.
  float budget;
  /// The edges that one walk or search may look at. A walk goes on first where it has branched
  /// least, so it leaves out the paths of the least flow.
  Index most_work;

  bool allow(std::size_t length, float branching, float end_degree) const {
    constexpr float least_end_degree = 60;
    return length <= 2 ? branching <= most_branching
                       : branching * std::max(end_degree, least_end_degree) <= budget;
  }
};
inline constexpr PathLimits limits_of_learning{graph::most_followed_edges, 400'000, 50'000};
/// Rules that are mined while a user waits must make do with less.
inline constexpr PathLimits limits_on_demand{2'000, 12'000, 100'000};

/// In a large graph each step waits longer for memory, so fewer are taken. A small graph has few
/// questions, and can afford more.
PathLimits fitted_to(const graph::Graph& graph, PathLimits limits);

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

/// A set of rules as a tree, in which bodies share their beginnings.
class RuleTree {
 public:
  /// With a backwards `slot` the bodies are followed from their ends.
  RuleTree(std::span<const Body> bodies, Slot slot);

  struct Branch {
    Slot slot = no_slot;
    /// The rule that ends here, or -1.
    int rule = -1;
    /// Its children, ascending by slot.
    std::uint32_t first = 0;
    std::uint32_t end = 0;
    /// A bit for each child's slot, which many slots share.
    std::array<std::uint64_t, 4> slot_bits = {};

    bool may_take(Slot next) const { return (slot_bits[next / 64 % 4] >> next % 64 & 1) != 0; }
  };
  const Branch& root() const { return branches_.front(); }
  const Branch& operator[](std::uint32_t number) const { return branches_[number]; }
  std::size_t rules() const { return rules_; }
  std::size_t bytes() const { return branches_.size() * sizeof(Branch); }

 private:
  void grow(std::size_t branch, std::span<const std::pair<Body, int>> bodies, std::size_t depth);

  std::vector<Branch> branches_{1};
  std::size_t rules_;
};

/// Follows a set of rules from a concept to all that they reach. For one thread.
class Walker {
 public:
  Walker(const graph::Graph& graph, PathLimits limits)
      : graph_(graph),
        limits_(fitted_to(graph, limits)),
        last_arrivals_(graph::zeroed_numbers(graph.concepts())) {}

  /// Ascending by rule. Valid until the next call. Of a hub's runs it takes even samples.
  /// `most_work` lowers the limits' own.
  std::span<const Arrival> walk(const RuleTree& tree, Concept from,
                                std::optional<Index> most_work = {});
  /// The edges that it has looked at so far.
  Index work() const { return work_; }

 private:
  using Branch = RuleTree::Branch;
  struct Trail {
    std::uint8_t length;
    graph::SourceBits sources;
    float branching;
    float strength;
    /// Filled up with the first.
    std::array<Concept, longest_path> visited;

    Concept end() const { return visited[length]; }
    bool has(Concept concept_id) const {
      bool found = false;
      for (const Concept each : visited) found |= each == concept_id;
      return found;
    }
  };
  /// A trail, and the rules that go on from it.
  struct Step {
    const Branch* branch;
    Trail trail;
  };
  /// The paths that end in one run.
  struct LastStep {
    std::span<const Concept> ends;
    Index first_edge;
    Trail trail;
    std::uint16_t rule;
  };

  void extend(const Step& step);
  void go_on(const Branch& child, const graph::Run& run, const Trail& trail);

  /// Of a hub's edges, it takes every so many.
  std::size_t stride_after(const Trail& trail) const { return trail.length == 0 ? hub_stride_ : 1; }
  void arrive(const LastStep& step, std::size_t first_of_rule);
  void merge_paths();

  const graph::Graph& graph_;
  PathLimits limits_;
  Index work_ = 0;
  /// These are of the present walk.
  const RuleTree* tree_ = nullptr;

  float start_degree_ = 0;
  std::size_t hub_stride_ = 1;
  /// Those that are yet to be taken, by the logarithm of their branching.
  std::array<std::vector<Step>, 24> steps_;

  std::vector<LastStep> last_steps_;
  Buffer<Arrival> arrivals_;
  std::size_t arrived_ = 0;
  /// For each concept, where it was last among the arrivals. Any other number does no harm.
  graph::ZeroedNumbers last_arrivals_;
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
