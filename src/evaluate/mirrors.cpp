#include "evaluate/mirrors.hpp"

#include <algorithm>
#include <map>
#include <vector>

namespace blendspace::evaluate {

namespace {

/// A relation is taken for the inverse of another if it runs against this share of its triples.
constexpr double least_inverse_share = 0.1;
/// How many of a relation's assertions in the model are looked at.
constexpr std::size_t most_sampled = 500;

model::Slot towards_end(int relation) { return model::feature_slot(relation, model::Side::end); }

/// The relations that the model asserts from the triple's end to its start.
std::vector<int> relations_against(const query::Graph& graph, const Triple& triple) {
  const bool from_end = graph.edge_count(triple.end) <= graph.edge_count(triple.start);
  const auto [named, other] =
      from_end ? std::pair(triple.end, triple.start) : std::pair(triple.start, triple.end);
  std::vector<int> found;
  for (const query::Edge& edge : graph.edges(named)) {
    if (edge.other == other && edge.weight > 0 && model::is_feature(edge.slot) &&
        (model::open_side(edge.slot) == model::Side::end) == from_end)
      found.push_back(static_cast<int>(model::relation_of(edge.slot)));
  }
  return found;
}

/// The share of the model's assertions of `relation` that `inverse` runs against.
double share_in_model(const query::Graph& graph, int relation, int inverse) {
  const std::span<const query::Feature> starts = graph.features(towards_end(relation));
  const std::size_t count = std::min(most_sampled, starts.size());
  double against = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const query::Item start = starts[i * starts.size() / count].named;
    const std::span<const query::Edge> edges = graph.edges(start, towards_end(relation));
    if (!edges.empty() &&
        graph.weight(edges[i % edges.size()].other, towards_end(inverse), start) > 0)
      ++against;
  }
  return against / static_cast<double>(std::max<std::size_t>(count, 1));
}

}  // namespace

Index count_mirrored(const query::Session& session, std::span<const Triple> test) {
  std::vector<std::vector<int>> against(test.size());
  std::map<int, double> tested;
  std::map<std::pair<int, int>, double> met;
  for (std::size_t t = 0; t < test.size(); ++t) {
    if (test[t].value <= 0 || !test[t].is_whole() || test[t].start == test[t].end) continue;
    tested[test[t].relation] += 1;
    against[t] = relations_against(session.graph, test[t]);
    for (const int inverse : against[t]) met[{test[t].relation, inverse}] += 1;
  }
  std::erase_if(met, [&](const auto& entry) {
    const auto [relation, inverse] = entry.first;
    return relation != inverse && entry.second < least_inverse_share * tested[relation] &&
           share_in_model(session.graph, relation, inverse) < least_inverse_share;
  });
  Index count = 0;
  for (std::size_t t = 0; t < test.size(); ++t) {
    const auto is_inverse = [&](int inverse) { return met.contains({test[t].relation, inverse}); };
    count += std::ranges::any_of(against[t], is_inverse) ? 1 : 0;
  }
  return count;
}

}  // namespace blendspace::evaluate
