#include <algorithm>
#include <map>

#include "evaluate/links.hpp"

namespace blendspace::evaluate {

namespace {

/// A relation is taken for the inverse of another if it runs against this share of its triples.
constexpr double least_inverse_share = 0.1;
/// How many of a relation's assertions in the model are looked at.
constexpr std::size_t most_sampled = 500;

/// The relations that the model asserts from the triple's end to its start.
std::vector<int> relations_against(const graph::Graph& graph, Triple triple) {
  const bool from_end = graph.degree(triple.end) <= graph.degree(triple.start);
  std::vector<int> found;
  graph.for_each_stated_run(from_end ? triple.end : triple.start, [&](const graph::Run& run) {
    if (is_forwards(run.slot) == from_end && run.has(from_end ? triple.start : triple.end))
      found.push_back(static_cast<int>(relation_of(run.slot)));
  });
  return found;
}

/// The share of the model's assertions of `relation` that `inverse` runs against.
double share_in_model(const query::Session& session, Relation relation, Relation inverse) {
  const std::span<const model::Feature> starts = session.features.of(forwards(relation));
  const std::size_t count = std::min(most_sampled, starts.size());
  double against = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const auto start = static_cast<Concept>(starts[i * starts.size() / count].named);
    const std::span<const Concept> ends = session.graph->run(start, forwards(relation)).ends;
    if (!ends.empty() && session.graph->has({ends[i % ends.size()], inverse, start})) ++against;
  }
  return against / static_cast<double>(std::max<std::size_t>(count, 1));
}

}  // namespace

Index count_mirrored(const query::Session& session, std::span<const FoundTriple> test) {
  std::vector<std::vector<int>> against(test.size());
  std::map<int, double> tested;
  std::map<std::pair<int, int>, double> met;
  for (std::size_t t = 0; t < test.size(); ++t) {
    if (test[t].value <= 0 || !test[t].is_whole() || test[t].start == test[t].end) continue;
    tested[test[t].relation] += 1;
    against[t] = relations_against(*session.graph, test[t].numbers());
    for (const int inverse : against[t]) met[{test[t].relation, inverse}] += 1;
  }
  std::erase_if(met, [&](const auto& entry) {
    const auto [relation, inverse] = entry.first;
    return relation != inverse && entry.second < least_inverse_share * tested[relation] &&
           share_in_model(session, relation, inverse) < least_inverse_share;
  });
  Index count = 0;
  for (std::size_t t = 0; t < test.size(); ++t) {
    const auto is_inverse = [&](int inverse) { return met.contains({test[t].relation, inverse}); };
    count += std::ranges::any_of(against[t], is_inverse) ? 1 : 0;
  }
  return count;
}

}  // namespace blendspace::evaluate
