#include "query/predict/analogues.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <span>
#include <vector>

namespace blendspace::query {
namespace {

/// Adds the others' likeness to `item`, through its features that at most `commonest` concepts
/// have.
void add_likeness(const Graph& graph, Item item, Item not_through, std::size_t commonest,
                  Votes& sums) {
  constexpr std::size_t most_steps = 200'000;
  const std::span<const Edge> edges = graph.edges(item);
  std::size_t steps = 0;
  for (const Edge& edge : edges) {
    if (edge.weight <= 0 || edge.other == not_through || steps > most_steps) continue;
    const std::span<const Edge> sharing = graph.edges(edge.other, model::mirror(edge.slot));
    if (sharing.size() > commonest) continue;
    steps += sharing.size();
    const float weight = 1 / std::sqrt(static_cast<float>(sharing.size() * edges.size()));
    for (const Edge& back : sharing) {
      if (back.other != item && back.weight > 0) sums[back.other] += weight;
    }
  }
}

float own_scale(const Graph& graph, Item item) {
  return 1 / std::sqrt(static_cast<float>(graph.edge_count(item)));
}

/// The `count` concepts that are most like `named`, among those that `qualify`.
template <class Qualify>
std::vector<Scored> analogues_of(const Graph& graph, Item named, Index count, Qualify qualify) {
  // A feature that more concepts have says too little about any of them.
  constexpr std::size_t commonest = 1000;
  Votes likeness;
  add_likeness(graph, named, no_item, commonest, likeness);
  Best best(count);
  for (const auto& [item, sum] : likeness) {
    // Its own scale is at most 1, so most need not be looked at.
    if (best.admits(sum) && qualify(item)) best.offer(item, sum * own_scale(graph, item));
  }
  return best.take();
}

}  // namespace

std::vector<model::Slot> usual_slots(const Graph& graph, Item named) {
  constexpr Index consulted = 20;
  const std::vector<Scored> analogues =
      analogues_of(graph, named, consulted, [](Item /*item*/) { return true; });
  if (std::ssize(analogues) < consulted) return {};
  std::set<model::Slot> slots;
  for (const Edge& edge : graph.edges(named)) slots.insert(edge.slot);
  for (const Scored& analogue : analogues) {
    for (const Edge& edge : graph.edges(analogue.item)) slots.insert(edge.slot);
  }
  return {slots.begin(), slots.end()};
}

Votes votes_of_analogues(const Graph& graph, Item named, model::Slot slot) {
  constexpr Index voters = 40;
  // Abstentions, so that one faint analogue does not decide.
  double total = 0.03;
  const std::vector<Scored> analogues = analogues_of(
      graph, named, voters, [&](Item item) { return graph.feature(item, slot) != no_item; });
  for (const Scored& each : analogues) total += each.score;
  Votes votes;
  for (const auto& [item, score] : analogues) {
    for (const Edge& edge : graph.edges(item, slot))
      votes[edge.other] += static_cast<float>(edge.weight > 0   ? score / total
                                              : edge.weight < 0 ? -score / total
                                                                : 0);
  }
  return votes;
}

Votes likeness_to_fillers(const Graph& graph, Item named, model::Slot slot) {
  constexpr std::size_t most_fillers = 20;
  const std::span<const Edge> fillers = graph.edges(named, slot);
  Votes likeness;
  for (const Edge& filler : fillers.first(std::min(most_fillers, fillers.size()))) {
    if (filler.weight > 0) add_likeness(graph, filler.other, named, 100, likeness);
  }
  for (auto at = likeness.begin(); at != likeness.end(); ++at)
    at.value() *= own_scale(graph, at->first);
  return likeness;
}

}  // namespace blendspace::query
