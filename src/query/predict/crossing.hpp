#pragma once

#include <map>
#include <utility>
#include <vector>

#include "query/graph.hpp"
#include "query/links.hpp"

namespace blendspace::query {

/// Evidence from across bridges. If a concept's partner in another source has an assertion whose
/// other end has a partner here too, that assertion can be *carried* over. It is trusted as often
/// as carried assertions of its source and relation are right here, and less for a link whose two
/// concepts have little else in common.
class Crossing {
 public:
  Crossing(const model::Model& opened, const Graph& graph, const Links& links)
      : model_(opened),
        graph_(graph),
        links_(links),
        agreements_(opened.description.sources.size()) {}

  /// From 0 to 1, for each answer that is carried over to the open slot.
  ItemMap<float> follow(Item named, model::Slot slot) const;
  /// The assertions over there that stand behind one answer, as their named concept and an edge
  /// whose weight is the trust in it.
  std::vector<std::pair<Item, Edge>> grounds(Item named, model::Slot slot, Item answer) const;

 private:
  struct Tally {
    double carried = 0;
    double right = 0;
  };
  /// For one slot of one source, by the source and slot that assertions are carried from.
  struct Record {
    std::size_t bytes() const { return tallies.size() * 4 * sizeof(Tally); }
    std::map<std::pair<int, model::Slot>, Tally> tallies;
  };
  /// How often what is carried into a source is there: under the same relation, and under any.
  struct Agreement {
    double same_relation;
    double any_relation;
  };
  static constexpr std::size_t most_record_bytes = 16 << 20;

  /// In each other source, by the shortest chain of links.
  std::vector<Item> partners(Item item) const;
  /// Calls `visit(edge, answer)` for each of a partner's assertions that can be carried into a
  /// source.
  template <class Visit>
  void for_each_carried(Item partner, int into, Visit visit) const;
  /// Calls `visit(partner, edge, answer, trust)` for those that speak for the open slot.
  template <class Visit>
  void for_each_trusted(Item named, model::Slot slot, Visit visit) const;
  std::vector<Item> sorted_neighbours(Item item) const;
  Record measure_slot(int source, model::Slot slot) const;
  Agreement measure_source(int source) const;

  const model::Model& model_;
  const Graph& graph_;
  const Links& links_;
  std::vector<Lazy<Agreement>> agreements_;
  Cache<std::pair<int, model::Slot>, Record> records_{most_record_bytes};
};

}  // namespace blendspace::query
