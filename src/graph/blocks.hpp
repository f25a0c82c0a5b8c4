#pragma once

#include <algorithm>

#include "graph/graph.hpp"

namespace blendspace::graph {

/// Cuts a graph into units of work by its edges, alike for any number of ranks.
class Blocks {
 public:
  explicit Blocks(const Graph& graph) : graph_(graph) {}

  Index count() const { return graph_.edges() / block_edges + 1; }

  struct Block {
    Index first_edge;
    Index end_edge;
    /// The concepts whose edges begin in it. A hub's go on through later blocks, which have none.
    Concept first;
    Concept end;
  };
  Block operator[](Index number) const {
    const Index first = number * block_edges;
    return {first, std::min(graph_.edges(), first + block_edges), graph_.concept_from_edge(first),
            graph_.concept_from_edge(first + block_edges)};
  }

 private:
  static constexpr Index block_edges = 2048;

  const Graph& graph_;
};

}  // namespace blendspace::graph
