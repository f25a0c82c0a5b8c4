#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "core/random.hpp"
#include "core/sorted.hpp"
#include "graph/graph.hpp"

namespace blendspace::testing {

/// Distinct and ascending.
inline std::vector<Triple> random_triples(std::uint64_t seed, Index count, Concept concepts,
                                          Relation relations) {
  Random random(seed);
  std::vector<Triple> triples(count);
  for (Triple& triple : triples)
    triple = {static_cast<Concept>(random.below(concepts)),
              static_cast<Relation>(random.below(relations)),
              static_cast<Concept>(random.below(concepts))};
  std::ranges::sort(triples);
  erase_repeats(triples);
  return triples;
}

/// Of one source, in which every weight is 1.
inline graph::Graph graph_of(std::span<const Triple> triples, Concept concepts,
                             Relation relations) {
  std::vector<std::vector<graph::Edge>> edges(concepts);
  for (const auto& [start, relation, end] : triples) {
    edges[start].push_back({forwards(relation), end, 1, 1, 1});
    edges[end].push_back({backwards(relation), start, 1, 1, 1});
  }
  graph::Arrays arrays;
  for (std::vector<graph::Edge>& own : edges) {
    std::ranges::sort(own, {},
                      [](const graph::Edge& edge) { return std::pair(edge.slot, edge.end); });
    arrays.add_concept(own);
  }
  return {std::move(arrays).into_datasets(), {relations}};
}

}  // namespace blendspace::testing
