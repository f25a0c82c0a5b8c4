#pragma once

#include <string_view>

#include "model/mapped.hpp"

/// Format 2 had a graph for asking, /index/graph, and another for learning, /learned/graph, whose
/// *steps* numbered a relation's two directions otherwise than slots do.
namespace blendspace::model::older {

/// The file's datasets, with the graph and the rules of a learned model as today's format has them.
Datasets with_graph_and_rules(const File& file);

/// Whether a dataset has no place in a model that is written anew from this one.
bool is_superseded(std::string_view path);

}  // namespace blendspace::model::older
