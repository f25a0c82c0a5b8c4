#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "curation/align/candidates.hpp"
#include "curation/align/source.hpp"

namespace blendspace::curation {

/// Relation alignment: which relation of the right source says what one of the left does, as
/// matched concepts show it. A slot is a relation with a direction.
class RelationAlignment {
 public:
  /// Collective. `own` has the beliefs of the owned left concepts, and `near` those of their
  /// neighbours.
  RelationAlignment(parallel::Comm comm, const AlignedSource& left, const AlignedSource& right,
                    std::span<const Beliefs> own, std::span<const Beliefs> near);

  struct Counterpart {
    model::Slot slot;
    /// From 0 to 1.
    float fit;
  };
  /// Ascending.
  std::span<const Counterpart> of(model::Slot left_slot) const {
    return left_slot < by_slot_.size() ? by_slot_[left_slot] : std::span<const Counterpart>();
  }
  float fit(model::Slot left_slot, model::Slot right_slot) const {
    const std::span<const Counterpart> all = of(left_slot);
    const auto found = std::ranges::lower_bound(all, right_slot, {}, &Counterpart::slot);
    return found != all.end() && found->slot == right_slot ? found->fit : 0;
  }

 private:
  std::vector<std::vector<Counterpart>> by_slot_;
};

/// Compares one left concept at a time with right ones, through what its neighbours are believed to
/// match.
class NeighbourhoodComparer {
 public:
  /// `near` has the beliefs of the left concepts' neighbours.
  NeighbourhoodComparer(const AlignedSource& left, const AlignedSource& right,
                        const RelationAlignment& relations, std::span<const Beliefs> near)
      : left_(left),
        right_(right),
        relations_(relations),
        near_(near),
        others_(right.graph().concepts()),
        slot_fits_(model::slot_count(right.graph().codes.stated), 0.0F),
        votes_(right.graph().concepts()) {}

  void set_left(Index place);
  /// The places of the `count` right concepts that share the most with it, among those that
  /// `is_free`.
  std::vector<Scored> propose(Index count, const std::function<bool(Index)>& is_free);

  /// How much of a concept's neighbourhood has been matched: plainly, and with rare neighbours
  /// counting more.
  struct Coverage {
    float plain = 0;
    float rare = 0;
  };
  /// Sets the features that come from the two graphs, but for what `finish_features` adds.
  void set_features(Index right_place, MatchFeatures& features);
  /// Given the coverage of the right concept, which its owner has.
  static void finish_features(Coverage of_right, MatchFeatures& features);

 private:
  /// One of its assertions, with the other end replaced by what that may match.
  struct MappedEdge {
    Item other;
    /// Its position among the left concept's.
    std::size_t left_edge;
    float chance;
  };

  const AlignedSource& left_;
  const AlignedSource& right_;
  const RelationAlignment& relations_;
  std::span<const Beliefs> near_;

  std::span<const AlignedSource::OwnedEdge> owned_edges_;
  Coverage covered_;
  float slot_count_ = 0;
  /// By `other`, and where each of those starts.
  std::vector<MappedEdge> mapped_;
  graph::Places others_;
  std::vector<std::size_t> first_mapped_;
  /// For each right slot, how well it corresponds to any of the concept's, and those that do.
  std::vector<float> slot_fits_;
  std::vector<Slot> fitting_slots_;
  graph::Sums votes_;

  /// For each of `mapped_`, the best fit of the relations by which the right concept has it.
  std::vector<std::pair<std::size_t, float>> hits_;
};

}  // namespace blendspace::curation
