#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/sorted.hpp"
#include "graph/places.hpp"
#include "parallel/halo.hpp"
#include "query/session.hpp"

namespace blendspace::curation {

using query::Item;

/// Ranks own whole blocks of so many concepts, so that even the rounding of their scores is the
/// same for any number of ranks.
inline constexpr Index block_size = 128;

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
  const graph::Graph& graph() const { return *graph_; }
  /// The number of an item's assertions, which is kept once it is known.
  std::uint32_t degree(Item named) const {
    std::uint32_t& kept = degrees_[named];
    return kept != 0 ? kept : kept = static_cast<std::uint32_t>(graph().stated_degree(named));
  }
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
  /// Null unless the concepts' text is evidence.
  const predict::Texts* texts = nullptr;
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
  const graph::Graph* graph_ = nullptr;
  graph::ZeroedNumbers degrees_ = graph::zeroed_numbers(0);
  std::vector<std::size_t> first_edges_{0};
  std::vector<OwnedEdge> owned_edges_;
  std::unique_ptr<parallel::Halo> halo_;
};

/// Collective. A halo for any places that a rank needs, in any order and with repeats.
class GhostPlaces {
 public:
  GhostPlaces(parallel::Comm comm, const parallel::Partition& owners, std::span<const Index> places)
      : positions_(static_cast<Concept>(owners.total())), halo(comm, owners, distinct(places)) {}

  std::size_t size() const { return positions_.met().size(); }
  /// Where the halo has a wanted place.
  std::size_t position_of(Index place) const {
    return positions_.find(static_cast<Concept>(place));
  }

 private:
  std::vector<Index> distinct(std::span<const Index> places) {
    for (const Index place : places) positions_.add(static_cast<Concept>(place));
    return {positions_.met().begin(), positions_.met().end()};
  }

  graph::Places positions_;

 public:
  const parallel::Halo halo;
};

}  // namespace blendspace::curation
