#pragma once

#include <cmath>
#include <vector>

#include "core/best.hpp"
#include "graph/places.hpp"

namespace blendspace::predict {

/// An edge that more concepts share than this says too little about any of them.
inline constexpr std::size_t commonest_shared_edge = 600;

/// Finds the concepts that share edges with one. Their *likeness* is a cosine over edges, in which
/// one that n concepts share counts 1 / log(1 + n). For one thread.
class LikenessFinder {
 public:
  explicit LikenessFinder(const graph::Graph& graph) : graph_(graph), shared_(graph.concepts()) {}

  /// Calls `visit(other, likeness)`. It follows no edge that more than `commonest` concepts share,
  /// and none to `avoided`.
  template <class Visit>
  void for_each_alike(Concept own, std::size_t commonest, Concept avoided, Visit visit) {
    add_up_shared_edges(own, commonest, avoided);
    const auto degree = static_cast<float>(graph_.degree(own));
    shared_.drain([&](Concept other, float sum) {
      // One more edge on each side keeps two concepts with a single edge from being twins.
      if (other != own)
        visit(other,
              sum / std::sqrt((degree + 1) * (static_cast<float>(graph_.degree(other)) + 1)));
    });
  }

  /// The likest first. With a slot, only concepts that have it.
  std::vector<Scored> analogues_of(Concept own, Slot having = no_slot,
                                   std::size_t commonest = commonest_shared_edge);

 private:
  void add_up_shared_edges(Concept own, std::size_t commonest, Concept avoided);

  const graph::Graph& graph_;
  graph::Sums shared_;
};

}  // namespace blendspace::predict
