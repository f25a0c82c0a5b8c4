#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/sorted.hpp"
#include "parallel/halo.hpp"
#include "query/session.hpp"

namespace blendspace::curation {

using query::Item;

/// One of the two sources that are aligned. A concept's *place* is its position among the source's
/// concepts, and each rank owns a range of places.
class AlignedSource {
 public:
  /// Collective.
  AlignedSource(parallel::Comm comm, const query::Session& session, int its_source);

  Item item(Index place) const { return items_[place]; }
  Index place_of(Item concept_item) const { return table_.place_of(concept_item); }
  /// Without `SOURCE:`.
  std::string name(Index place) const;
  const graph::Graph& graph() const { return own_graph_ ? *own_graph_ : *session_.graph; }
  /// Calls `visit(slot, other)` for each assertion about an item.
  template <class Visit>
  void for_each_assertion(Item named, Visit visit) const {
    graph().for_each_stated_run(named, [&](const graph::Run& run) {
      for (const Item other : run.ends) visit(run.slot, other);
    });
  }

  /// An assertion of an owned concept.
  struct OwnedEdge {
    model::Slot slot;
    /// The other concept's position among `neighbours`.
    LocalIndex neighbour;
    /// 1, shared among all assertions between the two.
    float share;
    /// 1 / √ of the other's assertions, and of the concepts that have this same assertion with it.
    float rarity;
    float exclusiveness;
  };
  /// By slot.
  std::span<const OwnedEdge> owned_edges(Index place) const {
    const Index own = place - owners.begin();
    return std::span(owned_edges_)
        .subspan(first_edges_[own], first_edges_[own + 1] - first_edges_[own]);
  }
  /// Collective. Given a value for each owned concept, that of each of `neighbours`.
  template <class T>
  Buffer<T> of_neighbours(const std::vector<T>& owned) const {
    return halo_->fetch(owned.data());
  }

  int source;
  parallel::Partition owners;
  /// The places of the owned concepts' neighbours, ascending.
  std::vector<Index> neighbours;

 private:
  void read_edges();

  const query::Session& session_;
  const query::VectorTable& table_;
  std::span<const Item> items_;
  /// Where the source shares concepts with others, whose assertions must not count.
  std::optional<graph::Graph> own_graph_;
  std::vector<std::size_t> first_edges_{0};
  std::vector<OwnedEdge> owned_edges_;
  std::unique_ptr<parallel::Halo> halo_;
};

/// Collective. A halo for any places that a rank needs, in any order and with repeats.
class GhostPlaces {
 public:
  GhostPlaces(parallel::Comm comm, const parallel::Partition& owners, std::vector<Index> places)
      : places_(sorted(std::move(places))), halo(comm, owners, places_) {}

  std::size_t size() const { return places_.size(); }
  /// Where the halo has a wanted place.
  std::size_t position_of(Index place) const {
    return std::ranges::lower_bound(places_, place) - places_.begin();
  }

 private:
  static std::vector<Index> sorted(std::vector<Index> places) {
    std::ranges::sort(places);
    erase_repeats(places);
    return places;
  }
  std::vector<Index> places_;

 public:
  const parallel::Halo halo;
};

}  // namespace blendspace::curation
