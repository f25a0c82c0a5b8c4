#include "graph/extension.hpp"

#include <algorithm>
#include <utility>

#include "core/sorted.hpp"

namespace blendspace::graph {
namespace {

/// Of a concept's edges.
constexpr double reshaping_share = 0.25;

struct AddedEdge {
  Concept from;
  Edge edge;
};

std::pair<Slot, Concept> key_of(const Edge& edge) { return {edge.slot, edge.end}; }

/// The slot that denies what this one asserts, or the reverse.
Slot contrary_of(RelationCodes codes, Slot slot) {
  if (codes.is_derived(relation_of(slot))) return no_slot;
  return codes.is_denial(relation_of(slot)) ? slot - 2 * codes.asserted()
                                            : codes.denial_of_slot(slot);
}

std::vector<AddedEdge> both_edges(RelationCodes codes, std::span<const Addition> additions) {
  std::vector<AddedEdge> added;
  added.reserve(2 * additions.size());
  for (const auto& [triple, sources] : additions) {
    const auto [start, relation, end] = triple;
    const float weight = codes.is_derived(relation)  ? 0.0F
                         : codes.is_denial(relation) ? -1.0F
                                                     : 1.0F;
    added.push_back({start, {forwards(relation), end, weight, 1, sources}});
    added.push_back({end, {backwards(relation), start, weight, 1, sources}});
  }
  const auto order = [](const AddedEdge& each) { return std::pair(each.from, key_of(each.edge)); };
  std::ranges::sort(added, {}, order);
  erase_repeats(added, order);
  return added;
}

/// A concept's stored edges and its added ones together, ascending.
std::vector<Edge> merged(const Graph& stored, Concept from, std::span<const AddedEdge> added) {
  std::vector<std::pair<Slot, Concept>> overruled;
  for (const AddedEdge& each : added)
    overruled.emplace_back(contrary_of(stored.codes, each.edge.slot), each.edge.end);
  std::ranges::sort(overruled);
  std::vector<Edge> edges;
  stored.for_each_edge(from, [&](const Edge& edge) {
    if (!std::ranges::binary_search(overruled, key_of(edge))) edges.push_back(edge);
  });
  const std::ptrdiff_t kept = std::ssize(edges);
  std::ranges::transform(added, std::back_inserter(edges), &AddedEdge::edge);
  std::ranges::inplace_merge(edges, edges.begin() + kept, {}, key_of);
  erase_repeats(edges, key_of);
  return edges;
}

}  // namespace

Extension extension_of(const Graph& stored, Concept concepts, std::span<const Addition> additions) {
  const std::vector<AddedEdge> added = both_edges(stored.codes, additions);
  Extension extension{concepts};
  for (const AddedEdge& each : added) {
    if (each.from < stored.concepts()) extension.touched.push_back(each.from);
  }
  erase_repeats(extension.touched);
  for (Concept each = stored.concepts(); each < concepts; ++each) extension.touched.push_back(each);

  Arrays& arrays = extension.arrays;
  for (const Concept from : extension.touched) {
    const std::span<const AddedEdge> own = with_key(added, from, &AddedEdge::from);
    arrays.add_concept(merged(stored, from, own));
    extension.is_reshaped.push_back(static_cast<double>(own.size()) >=
                                    reshaping_share * arrays.degrees.back());
    extension.places[from] = static_cast<std::uint32_t>(arrays.degrees.size());
    while (extension.stored_runs.size() < arrays.slots.size())
      extension.stored_runs.push_back(
          stored.run(from, arrays.slots[extension.stored_runs.size()]).number);
  }
  return extension;
}

}  // namespace blendspace::graph
