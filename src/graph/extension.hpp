#pragma once

#include <span>

#include "graph/graph.hpp"

namespace blendspace::graph {

/// An assertion, a denial or a derived link that a question brings.
struct Addition {
  Triple triple;
  SourceBits sources;
};

/// For a graph of `concepts`, of which the last are new. An addition has the strength of a typical
/// assertion, and takes the place of a stored edge that says the opposite.
///
/// Cost: the stored edges of the concepts that the additions name are copied.
Extension extension_of(const Graph& stored, Concept concepts, std::span<const Addition> additions);

}  // namespace blendspace::graph
