#pragma once

#include <span>

#include "model/layout.hpp"

namespace blendspace::model {

/// Joins the sorted edges that have one key, and returns how many are left.
inline std::size_t add_up_repeats(std::span<Edge> edges) {
  std::size_t kept = 0;
  for (const Edge& edge : edges) {
    if (kept > 0 && edges[kept - 1].key() == edge.key()) {
      edges[kept - 1].weight += edge.weight;
    } else {
      edges[kept++] = edge;
    }
  }
  return kept;
}

}  // namespace blendspace::model
