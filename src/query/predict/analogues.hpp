#pragma once

#include <vector>

#include "query/graph.hpp"

/// Evidence from concepts that have features in common. A rare feature counts for more, and two
/// concepts' likeness is a cosine over their features.
namespace blendspace::query {

using Votes = ItemMap<float>;

/// What fills the slot for the concepts that are most like `named`, each as a share of their
/// likeness.
Votes votes_of_analogues(const Graph& graph, Item named, model::Slot slot);

/// The slots that the concept has, or that any of the concepts most like it has, in ascending
/// order. Empty if too few are like it to tell.
std::vector<model::Slot> usual_slots(const Graph& graph, Item named);

/// How like each concept is to those that already fill the slot for `named`.
Votes likeness_to_fillers(const Graph& graph, Item named, model::Slot slot);

}  // namespace blendspace::query
