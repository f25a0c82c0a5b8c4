#pragma once

#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "curation/align/relations.hpp"

namespace blendspace::curation {

/// Compares one left concept at a time with right ones, through what its neighbours are believed to
/// match.
class Scout {
 public:
  /// `near` has the beliefs of the left side's neighbours.
  Scout(const Side& left, const Side& right, const Counterparts& counterparts,
        std::span<const Beliefs> near)
      : left_(left), right_(right), counterparts_(counterparts), near_(near) {}

  void turn_to(Index place);
  /// The places of the `count` right concepts that share the most with it, among those that
  /// `is_free`.
  std::vector<Scored> nominate(Index count, const std::function<bool(Index)>& is_free);

  /// How much of a concept's neighbourhood has been matched: plainly, and with rare neighbours
  /// counting more.
  struct Matched {
    float plain = 0;
    float rare = 0;
  };
  /// Sets the clues that come from the two graphs.
  void examine(Index right_place, Matched of_right, Clues& clues);

 private:
  /// One of its assertions, with the other end replaced by what that may match.
  struct Carried {
    Item other;
    std::size_t tie;
    float chance;
  };

  const Side& left_;
  const Side& right_;
  const Counterparts& counterparts_;
  std::span<const Beliefs> near_;

  std::span<const Side::Tie> ties_;
  Matched matched_;
  float slot_count_ = 0;
  /// By `other`, and where each of those starts.
  std::vector<Carried> carried_;
  query::ItemMap<std::size_t> first_carried_;
  /// For each right slot, how well it corresponds to any of the concept's.
  query::ItemMap<float> slot_fits_;
  query::ItemMap<float> votes_;
  /// For each of `carried_`, the best fit of the relations by which the right concept has it.
  std::vector<std::pair<std::size_t, float>> hits_;
};

}  // namespace blendspace::curation
