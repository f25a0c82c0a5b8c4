#pragma once

#include <tsl/robin_map.h>

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "model/layout.hpp"
#include "predict/paths.hpp"

namespace blendspace::predict {

/// Failures that every rule is assumed to have, so that a rare one is not trusted.
inline constexpr float assumed_failures = 5;

/// How a path rule did on a sample of the concepts that have its relation: first of starts, and
/// then of ends.
struct PathRecord {
  struct Trial {
    /// The concepts that the path led to, and how many of them the relation leads to as well.
    float reached;
    float right;
    /// The least-squares slope of being right over the path's flow (paths.hpp).
    float slope;

    float confidence() const { return right / (reached + assumed_failures); }
  };
  std::array<Trial, 2> from;

  float best_confidence() const { return std::max(from[0].confidence(), from[1].confidence()); }
};

/// Rules that are right less often are not kept.
inline constexpr float least_path_confidence = 0.005F;

/// Finds a relation's path rules in two stages, as AnyBURL does: it searches for the paths that
/// join a sample of its assertions, and tries the commonest on a sample of the concepts that have
/// it. What each stage finds can be added up over ranks. For one thread.
class PathMiner {
 public:
  PathMiner(const graph::Graph& graph, PathLimits limits)
      : graph_(graph), limits_(limits), walker_(graph, limits), around_(graph) {}

  /// A body, and how many of the searched assertions it joins.
  struct Found {
    Body body;
    std::uint32_t assertions;
  };
  void search(Triple assertion);
  std::vector<Found> take_found();
  /// The bodies that are worth a trial, ascending.
  static std::vector<Body> commonest(std::vector<Found> found);

  /// Of one rule, over the concepts that it led to.
  struct TrialSums {
    PathRecord::Trial trial() const;

    double reached = 0;
    double right = 0;
    double right_flow = 0;
    double squared_flow = 0;
    void operator+=(const TrialSums& more) {
      *this = {reached + more.reached, right + more.right, right_flow + more.right_flow,
               squared_flow + more.squared_flow};
    }
  };
  void begin_trial(std::span<const Body> bodies, Slot slot);
  void try_on(Concept holder);
  /// For each body of the trial.
  std::vector<TrialSums> sums;

  /// The edges that it has looked at so far.
  Index work() const { return work_ + walker_.work(); }

 private:
  struct Count {
    std::uint32_t assertions = 0;
    Index last_counted = -1;
  };
  struct BodyHash {
    std::size_t operator()(const Body& body) const;
  };

  const graph::Graph& graph_;
  PathLimits limits_;
  Walker walker_;
  graph::Neighbours around_;
  graph::Places answers_{graph_.concepts()};
  RuleTree tree_{{}, no_slot};
  tsl::robin_map<Body, Count, BodyHash> counts_;
  Index searched_ = 0;
  Index work_ = 0;
  Slot slot_ = no_slot;
};

/// The rules of one slot, with the trials of that side alone.
struct MinedPaths {
  std::vector<Body> bodies;
  std::vector<PathRecord> records;
  Index holders_tried = 0;
};

/// Does both stages within some milliseconds, however large the graph. `holders` are the slot's
/// features.
MinedPaths mine_on_demand(const graph::Graph& graph, Slot slot,
                          std::span<const model::Feature> holders);

}  // namespace blendspace::predict
