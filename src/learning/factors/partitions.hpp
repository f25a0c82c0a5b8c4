#pragma once

#include <span>
#include <vector>

#include "learning/factors/state.hpp"
#include "learning/factors/tournament.hpp"

namespace blendspace::learning {

/// The concepts' vectors while they go round in a tournament. A rank holds the partitions of a
/// range of lanes, so only those at the ends of that range travel, and of a node's ranks only the
/// first and the last use the network. All but the accessors is collective.
class HeldPartitions {
 public:
  /// Takes the vectors from their owners for this round. `masses` has one for each owned concept.
  HeldPartitions(parallel::Comm comm, const parallel::Partition& owners, const FactorState& state,
                 std::span<const float> masses, Tournament tournament, Index round);

  struct Row {
    /// As `FactorState::concept_squares`.
    float squares;
    /// How often it is drawn as a negative, beside the others. 0 for a row without a concept.
    float mass;
  };
  struct Held {
    Buffer<float> vectors;
    Buffer<Row> rows;
  };

  Index round() const { return round_; }
  int rank_of(Index lane) const {
    return static_cast<int>(lane * comm_.size() / tournament_.lanes());
  }
  /// Of a lane of this rank.
  Held& operator[](Index partition) { return held_[partition]; }

  void next_round();
  /// Gives the owners copies of the vectors as they are now.
  void put_back(FactorState& state) const;

 private:
  int holder(Index partition, Index round) const {
    return rank_of(tournament_.lane_of(partition, round));
  }

  parallel::Comm comm_;
  const parallel::Partition& owners_;
  Tournament tournament_;
  std::size_t width_;
  Index rows_;
  Index round_;
  /// Empty for those of other ranks.
  std::vector<Held> held_;
};

}  // namespace blendspace::learning
