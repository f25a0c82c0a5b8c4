#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "graph/graph.hpp"

namespace blendspace::graph {

/// Numbers the concepts that one question meets, from 0 in the order met. It is a plain array for
/// speed.
class Places {
 public:
  static constexpr std::uint32_t none = ~std::uint32_t{0};

  explicit Places(Concept concepts) : numbers_(zeroed_numbers(concepts)) {}

  /// `none` for a concept that has not been added.
  std::uint32_t find(Concept concept_id) const { return numbers_[concept_id] - 1; }
  std::uint32_t add(Concept concept_id) {
    if (numbers_[concept_id] == 0) {
      met_.push_back(concept_id);
      numbers_[concept_id] = static_cast<std::uint32_t>(met_.size());
    }
    return find(concept_id);
  }
  const std::vector<Concept>& met() const { return met_; }
  void clear() {
    for (const Concept concept_id : met_) numbers_[concept_id] = 0;
    met_.clear();
  }

 private:
  /// 1 more than the place, so that fresh memory means `none`.
  ZeroedNumbers numbers_;
  std::vector<Concept> met_;
};

/// A sum for each concept that is met.
class Sums {
 public:
  explicit Sums(Concept concepts) : places_(concepts) {}

  void add(Concept concept_id, float amount) {
    const std::uint32_t place = places_.add(concept_id);
    if (place == sums_.size()) sums_.push_back(0);
    sums_[place] += amount;
  }
  /// Calls `visit(concept, sum)` for each, and forgets them.
  template <class Visit>
  void drain(Visit visit) {
    for (std::size_t place = 0; place < sums_.size(); ++place)
      visit(places_.met()[place], sums_[place]);
    places_.clear();
    sums_.clear();
  }

 private:
  Places places_;
  std::vector<float> sums_;
};

/// A concept's edges, found by where they lead. Those of a hub are looked up from their other ends.
class Neighbours {
 public:
  explicit Neighbours(const Graph& graph) : graph_(graph), places_(graph.concepts()) {}

  void centre_on(Concept centre) {
    places_.clear();
    latest_.clear();
    edges_.clear();
    hub_ = graph_.is_hub(centre) ? centre : no_concept;
    if (hub_ != no_concept) return;
    graph_.for_each_run(centre, [&](const Run& run) {
      for (const Concept end : run.ends) {
        const std::uint32_t place = places_.add(end);
        if (place == latest_.size()) latest_.push_back(Places::none);
        edges_.push_back(
            {run.slot, std::exchange(latest_[place], static_cast<std::uint32_t>(edges_.size()))});
      }
    });
  }

  /// Calls `visit` with each slot that leads from the centre to `other`.
  template <class Visit>
  void for_each_slot(Concept other, Visit visit) const {
    if (hub_ != no_concept) {
      return graph_.for_each_run(other, [&](const Run& run) {
        if (run.has(hub_)) visit(mirror(run.slot));
      });
    }
    const std::uint32_t place = places_.find(other);
    if (place == Places::none) return;
    for (std::uint32_t at = latest_[place]; at != Places::none; at = edges_[at].earlier)
      visit(edges_[at].slot);
  }

 private:
  struct Link {
    Slot slot;
    /// The edge before this one that leads to the same neighbour.
    std::uint32_t earlier;
  };
  const Graph& graph_;
  Concept hub_ = no_concept;
  Places places_;
  std::vector<std::uint32_t> latest_;
  std::vector<Link> edges_;
};

}  // namespace blendspace::graph
