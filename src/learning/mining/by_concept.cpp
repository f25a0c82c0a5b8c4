#include "learning/mining/by_concept.hpp"

namespace blendspace::learning {

std::optional<std::size_t> first_beyond_budget(
    const graph::Graph& graph, const std::function<SizedCost(const graph::Run&, Concept)>& cost_of,
    const std::function<bool(std::size_t, std::size_t)>& is_before) {
  // A graph of a few hundred thousand assertions seldom comes to the first of these.
  constexpr double least_budget = 1.5e8;
  constexpr double budget_per_edge = 20;
  constexpr Index sampled_edges = 4000;
  const auto edges = static_cast<double>(graph.edges());
  const Index count = std::min(sampled_edges, graph.edges());
  std::vector<SizedCost> costs;
  for (Index i = 0; i < count; ++i) {
    const Index edge = i * graph.edges() / count;
    graph.for_each_run(graph.concept_from_edge(edge + 1) - 1, [&](const graph::Run& run) {
      if (edge >= run.first_edge && edge < run.first_edge + std::ssize(run.ends))
        costs.push_back(cost_of(run, run.ends[edge - run.first_edge]));
    });
  }
  std::ranges::sort(costs, is_before, &SizedCost::size);
  double left = std::max(least_budget, budget_per_edge * edges);
  for (const auto& [size, cost] : costs) {
    if ((left -= cost * edges / static_cast<double>(count)) < 0) return size;
  }
  return {};
}

}  // namespace blendspace::learning
