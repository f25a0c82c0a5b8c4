#include "learning/assertions.hpp"

#include <algorithm>

#include "core/sorted.hpp"
#include "model/schema.hpp"
#include "parallel/exchange.hpp"

namespace blendspace::learning {

WeightedTriples assertions_in(const Base& base, const graph::Graph& graph, Index first, Index end,
                              Index offset, bool wants_derived) {
  WeightedTriples found;
  base.comm.agree([&] {
    for (Index here = first; here < end; ++here) {
      graph.for_each_edge(here, [&](const graph::Edge& edge) {
        if (wants_derived || !graph.codes.is_derived(relation_of(edge.slot)))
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
  std::vector<int> owners;
  owners.reserve(assertions.size());
  for (const WeightedTriple& each : assertions)
    owners.push_back(base.owners.owner(each.triple.start));
  WeightedTriples arrived = parallel::Route(base.comm, owners).send(assertions);
  std::ranges::sort(arrived, {}, [](const WeightedTriple& each) {
    return std::pair(each.triple, -each.strength);
  });
  return arrived;
}

StringTable owned_labels(const Base& base) {
  return base.file.read_strings(model::schema::row_labels, base.owners.begin(), base.owners.size());
}

}  // namespace blendspace::learning
