#pragma once

#include <vector>

#include "learning/assertions.hpp"

namespace blendspace::learning {

/// How many concepts have each slot, and seeded samples of them. Making it is collective.
class Holders {
 public:
  Holders(const Base& base, const graph::Graph& graph);

  Index holders(Slot slot) const { return holders_[slot]; }
  Index edges(Slot slot) const { return edges_[slot]; }

  struct Holder {
    Slot slot;
    Concept concept_id;
    /// Its edges by that slot.
    std::uint32_t edges;
  };
  /// Calls `visit(holder)` for each stated run of this rank's concepts.
  template <class Visit>
  void for_each_own(Visit visit) const {
    for (Index owned = base_.owners.begin(); owned < base_.owners.end(); ++owned) {
      graph_.for_each_stated_run(owned, [&](const graph::Run& run) {
        visit(Holder{run.slot, static_cast<Concept>(owned),
                     static_cast<std::uint32_t>(run.ends.size())});
      });
    }
  }
  /// This rank's part of about `wanted` for each stated slot.
  std::vector<Holder> sample(Index wanted) const;
  /// Likewise for each stated relation.
  std::vector<Triple> sample_assertions(Index wanted) const;

 private:
  const Base& base_;
  const graph::Graph& graph_;
  std::vector<Index> holders_;
  std::vector<Index> edges_;
};

}  // namespace blendspace::learning
