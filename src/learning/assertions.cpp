#include "learning/assertions.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "core/sorted.hpp"
#include "model/schema.hpp"
#include "parallel/exchange.hpp"

namespace blendspace::learning {

parallel::Partition partition_by_load(parallel::Comm comm, const query::Session& session) {
  // A concept's vector takes about as much room as this many edges.
  constexpr Index edges_per_vector = 8;
  Index size = 0;
  comm.agree([&] {
    const graph::Graph& graph = *session.graph;
    const Index rows = session.model.description.rows;
    const auto load_before = [&](Index row) {
      return graph.edges_before(row) + edges_per_vector * row;
    };
    const auto first_of = [&](int rank) {
      const Index load = load_before(rows) / comm.size() * rank;
      return rank == comm.size()
                 ? rows
                 : bisect(0, rows, [&](Index row) { return load_before(row) < load; });
    };
    size = first_of(comm.rank() + 1) - first_of(comm.rank());
  });
  return parallel::Partition::from_local_size(comm, size);
}

WeightedTriples own_assertions(const Base& base, const graph::Graph& graph) {
  WeightedTriples found;
  for (Index here = base.owners.begin(); here < base.owners.end(); ++here) {
    graph.for_each_edge(here, [&](const graph::Edge& edge) {
      if (is_forwards(edge.slot))
        found.push_back({triple_of(static_cast<Concept>(here), edge.slot, edge.end), edge.strength,
                         edge.sources, edge.weight});
    });
  }
  return found;
}

WeightedTriples assertions_in(const Base& base, const graph::Graph& graph, Index first, Index end,
                              Index offset) {
  WeightedTriples found;
  base.comm.agree([&] {
    for (Index here = first; here < end; ++here) {
      graph.for_each_edge(here, [&](const graph::Edge& edge) {
        if (!graph.codes.is_derived(relation_of(edge.slot)))
          found.push_back({triple_of(static_cast<Concept>(here + offset), edge.slot, edge.end),
                           edge.strength, edge.sources, edge.weight});
      });
    }
  });
  // An assertion has two edges, of which pruning may have left one, or left one some sources.
  found = send_to_starts(base, found);
  erase_repeats(found, &WeightedTriple::triple);
  return found;
}

WeightedTriples send_to_starts(const Base& base, std::span<const WeightedTriple> assertions) {
  const WeightedTriples arrived = parallel::send_to(
      base.comm, assertions,
      [&](const WeightedTriple& each) { return base.owners.owner(each.triple.start); });
  // A counting sort by start leaves only short stretches to compare within.
  std::vector<Index> next(base.owners.size() + 1, 0);
  for (const WeightedTriple& each : arrived) ++next[each.triple.start - base.owners.begin() + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  WeightedTriples sorted(arrived.size());
  for (const WeightedTriple& each : arrived)
    sorted[next[each.triple.start - base.owners.begin()]++] = each;
  for (Index i = 0; i < base.owners.size(); ++i)
    std::sort(sorted.begin() + (i == 0 ? 0 : next[i - 1]), sorted.begin() + next[i],
              [](const WeightedTriple& a, const WeightedTriple& b) {
                return std::tie(a.triple.relation, a.triple.end, b.strength) <
                       std::tie(b.triple.relation, b.triple.end, a.strength);
              });
  return sorted;
}

StringTable owned_labels(const Base& base) {
  return base.file.read_strings(model::schema::row_labels, base.owners.begin(), base.owners.size());
}

}  // namespace blendspace::learning
