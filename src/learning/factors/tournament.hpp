#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/index.hpp"
#include "core/random.hpp"
#include "graph/triple.hpp"

namespace blendspace::learning {

/// The order in which one pass of training visits the concepts, after PyTorch-BigGraph (Lerer et
/// al. 2019). The concepts are dealt into *partitions* at random. In each *round*, each *lane*
/// holds two of them and trains the assertions between those. As in a round-robin tournament every
/// two partitions meet once, and from round to round each moves only to a neighbouring lane.
class Tournament {
 public:
  Tournament(Index lanes, std::uint64_t seed) : lanes_(lanes), seed_(seed) {}

  Index lanes() const { return lanes_; }
  Index partitions() const { return 2 * lanes_; }
  Index rounds() const { return partitions() - 1; }

  /// Each stretch of `partitions()` concepts gives one row to every partition.
  Index row_of(Concept concept_id) const { return concept_id / partitions(); }
  Index partition_of(Concept concept_id) const {
    return (concept_id + shift_of(row_of(concept_id))) % partitions();
  }
  /// In the last row, it may be past the last concept.
  Index concept_at(Index partition, Index row) const {
    return row * partitions() + (partition + partitions() - shift_of(row)) % partitions();
  }

  /// The last partition stays in the first lane, and the others go round.
  Index lane_of(Index partition, Index round) const {
    const Index seat = partition == rounds() ? 0 : (partition + round) % rounds();
    return std::min(seat, rounds() - seat);
  }
  std::array<Index, 2> partitions_in(Index lane, Index round) const {
    const auto at_seat = [&](Index seat) { return (seat + rounds() - round) % rounds(); };
    return {at_seat(lane), lane == 0 ? rounds() : at_seat(rounds() - lane)};
  }
  /// When two partitions share a lane. One is with itself in every round, so `draw` then chooses.
  Index round_of(Index one, Index other, std::uint64_t draw) const {
    if (one == other) return static_cast<Index>(draw % rounds());
    const Index twice = std::max(one, other) == rounds() ? 2 * std::min(one, other) : one + other;
    // Among the rounds, `lanes_` is the inverse of 2.
    return (rounds() - twice * lanes_ % rounds()) % rounds();
  }

 private:
  Index shift_of(Index row) const {
    return static_cast<Index>(Random(mix(seed_, row)).below(partitions()));
  }

  Index lanes_;
  std::uint64_t seed_;
};

}  // namespace blendspace::learning
