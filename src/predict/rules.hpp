#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "graph/graph.hpp"

namespace blendspace::learned {

/// Failures that every rule is assumed to have, so that a rare one is not trusted.
inline constexpr float doubt = 5;

inline constexpr std::size_t longest_path = 5;
/// The steps of a path from an assertion's start to its end, filled up with `no_step`.
using Body = std::array<Step, longest_path>;

inline std::size_t length_of(const Body& body) {
  return std::ranges::find(body, no_step) - body.begin();
}
/// The same path from its other end.
Body reversed(const Body& body);

/// About how many of the concepts that have a step its path rules are tried on.
inline Index holders_tried(Relation relations) {
  constexpr Index for_all_relations = 25'000;
  return std::clamp<Index>(for_all_relations / relations, 200, 2000);
}
/// A rule with constants is tried on an even sample of at most this many ends of its run.
inline constexpr std::size_t most_ends_tried = 300;

/// How a path rule did on a sample of the concepts that have its relation: first of starts, and
/// then of ends.
struct PathRecord {
  struct Trial {
    /// The concepts that the path led to, and how many of them the relation leads to as well.
    float reached;
    float right;
    /// The least-squares slope of being right over the path's flow (paths.hpp).
    float slope;

    float confidence() const { return right / (reached + doubt); }
  };
  std::array<Trial, 2> from;

  float best_confidence() const { return std::max(from[0].confidence(), from[1].confidence()); }
};

/// Belongs to a run, and says that what has `step` to `constant` tends to be among the run's ends.
struct ConstantRule {
  Step step;
  Concept constant;
  /// The concepts that have that step, and how many of them are in the run.
  std::uint32_t reached;
  std::uint32_t right;

  float confidence() const {
    return static_cast<float>(right) / (static_cast<float>(reached) + doubt);
  }
};

/// What is typical of one step of a stated relation.
struct Profile {
  /// Of the concepts that have `step`, the share that have this one too is `both / holders`.
  struct Hint {
    std::uint64_t step;
    std::uint64_t holders;
    std::uint64_t both;
  };
  std::uint64_t edges;
  std::uint64_t holders;
  /// 1 if the relation joins opposites.
  std::uint64_t opposes;
  /// The concepts that have the most of it, filled up with `no_concept`.
  std::array<std::uint64_t, 32> busiest;
  /// Ascending by step, filled up with `no_step`.
  std::array<Hint, 48> hints;
};

/// All that was mined from a graph. Immutable, and mapped from a file.
class Rules {
 public:
  explicit Rules(const model::File& file);

  std::span<const Body> bodies(Relation relation) const {
    return part(bodies_, path_starts_, relation);
  }
  std::span<const PathRecord> records(Relation relation) const {
    return part(records_, path_starts_, relation);
  }
  /// Ascending by step and constant.
  std::span<const ConstantRule> constants(const Run& run) const {
    return run.number < 0 ? std::span<const ConstantRule>()
                          : part(constants_, constant_starts_, run.number);
  }
  /// The concepts that share the most rare edges with this one, the likest first.
  std::span<const Concept> analogues(Concept concept_id) const {
    return part(analogues_, analogue_starts_, concept_id);
  }
  std::span<const float> likenesses(Concept concept_id) const {
    return part(likenesses_, analogue_starts_, concept_id);
  }
  const Profile& profile(Step step) const { return profiles_[step]; }
  /// Both steps of each relation that joins opposites.
  const std::vector<Step>& oppositions() const { return oppositions_; }

 private:
  using Starts = model::Mapped<std::uint64_t>;
  template <class Row, class Number>
  static std::span<const Row> part(const model::Mapped<Row, Number>& rows, const Starts& starts,
                                   std::size_t i) {
    return {rows.data() + starts[i], starts[i + 1] - starts[i]};
  }

  Starts path_starts_;
  model::Mapped<Body, Step> bodies_;
  model::Mapped<PathRecord, float> records_;
  Starts constant_starts_;
  model::Mapped<ConstantRule, std::uint32_t> constants_;
  Starts analogue_starts_;
  model::Mapped<Concept> analogues_;
  model::Mapped<float> likenesses_;
  model::Mapped<Profile, std::uint64_t> profiles_;
  std::vector<Step> oppositions_;
};

}  // namespace blendspace::learned
