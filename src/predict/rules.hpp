#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "graph/features.hpp"
#include "predict/constant_mining.hpp"
#include "predict/likeness.hpp"

namespace blendspace::predict {

/// About how many holders of a slot its stored path rules are tried on.
inline Index holders_tried(Relation relations) {
  constexpr Index for_all_relations = 25'000;
  return std::clamp<Index>(for_all_relations / relations, 200, 2000);
}

/// What is typical of one slot of a stated relation.
struct Profile {
  /// Of the concepts that have `slot`, the share that have this one too is `both / holders`.
  struct Hint {
    std::uint64_t slot;
    std::uint64_t holders;
    std::uint64_t both;
  };
  std::uint64_t edges;
  std::uint64_t holders;
  /// 1 if the relation joins opposites.
  std::uint64_t opposes;
  /// The concepts that have the most of it, filled up with `no_concept`.
  std::array<std::uint64_t, 32> busiest;
  /// Ascending by slot, filled up with `no_slot`.
  std::array<Hint, 48> hints;
};

/// Ascending by body.
struct PathRules {
  std::span<const Body> bodies;
  std::span<const PathRecord> records;

  /// Null if there is no such rule.
  const PathRecord* find(const Body& body) const;
};

/// A concept's *analogues* are those that share the most rare edges with it, the likest first.
struct Analogues {
  std::span<const Concept> concepts;
  std::span<const float> likenesses;
};

/// What has been mined from a graph. Any thread may ask.
class Rules {
 public:
  /// Those that `learn` stored, which are checked as they are read. Analogues may be missing.
  /// With a graph that has an extension, a concept that this has reshaped gets its constants and
  /// analogues when they are first needed.
  explicit Rules(const model::Datasets& stored, const graph::Graph* extended = nullptr);
  /// For a model that has not learned. A slot's profile and path rules are mined when they are
  /// first needed, from a small sample and from that side alone. It has no constants, and stores no
  /// analogues.
  Rules(const graph::Graph& graph, const graph::Features& features);

  bool are_stored() const { return graph_ == nullptr; }
  /// Which paths they were mined from, and so apply to.
  PathLimits limits() const { return are_stored() ? limits_of_learning : limits_on_demand; }

  PathRules paths(Slot slot) const;
  /// How many holders of the slot there are for each one that its path rules were tried on.
  double holders_per_trial(Slot slot) const;
  const Profile& profile(Slot slot) const {
    return are_stored() ? profiles_[slot] : profile_on_demand(slot);
  }
  /// Ascending by slot and constant.
  std::span<const ConstantRule> constants(const graph::Run& run) const {
    return extended_ != nullptr && run.number >= extended_->stored_runs()
               ? extended_constants(run)
               : part(constants_, constant_starts_, run.number);
  }
  Analogues analogues(Concept concept_id) const {
    if (extended_ != nullptr && extended_->is_reshaped(concept_id))
      return extended_analogues(concept_id);
    return {part(analogues_, analogue_starts_, concept_id),
            part(likenesses_, analogue_starts_, concept_id)};
  }
  /// Both slots of each relation that joins opposites.
  const std::vector<Slot>& oppositions() const { return oppositions_; }

 private:
  using Starts = model::Mapped<std::uint64_t>;
  template <class Row, class Number>
  static std::span<const Row> part(const model::Mapped<Row, Number>& rows, const Starts& starts,
                                   Index i) {
    if (i < 0 || starts.size() == 0) return {};
    const std::span<const std::uint64_t> bounds = starts.checked(i, i + 2);
    return rows.checked(static_cast<Index>(bounds[0]), static_cast<Index>(bounds[1]));
  }
  const MinedPaths& paths_on_demand(Slot slot) const;
  const Profile& profile_on_demand(Slot slot) const;
  std::span<const ConstantRule> extended_constants(const graph::Run& run) const;
  Analogues extended_analogues(Concept concept_id) const;

  Starts path_starts_;
  model::Mapped<Body, Slot> bodies_;
  model::Mapped<PathRecord, float> records_;
  Starts constant_starts_;
  model::Mapped<ConstantRule, std::uint32_t> constants_;
  Starts analogue_starts_;
  model::Mapped<Concept> analogues_;
  model::Mapped<float> likenesses_;
  model::Mapped<Profile, std::uint64_t> profiles_;
  std::vector<Slot> oppositions_;

  const graph::Graph* graph_ = nullptr;
  const graph::Features* features_ = nullptr;
  /// For each slot. The work that finds them is bounded, and so is their number.
  std::vector<Lazy<MinedPaths>> mined_paths_;
  std::vector<Lazy<Profile>> mined_profiles_;

  const graph::Graph* extended_ = nullptr;
  /// For each of the extension's runs, and each of its concepts.
  std::vector<Lazy<std::vector<ConstantRule>>> mined_constants_;
  std::vector<Lazy<std::pair<std::vector<Concept>, std::vector<float>>>> mined_analogues_;
  Pool<ConstantMiner> miners_;
  Pool<LikenessFinder> finders_;
};

}  // namespace blendspace::predict
