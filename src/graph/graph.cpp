#include "graph/graph.hpp"

#include <algorithm>

#include "model/schema.hpp"

namespace blendspace::learned {

namespace schema = model::schema::learned;

Graph::Graph(const model::File& file, RelationCodes relation_codes)
    : codes(relation_codes),
      first_runs_(file, schema::first_runs),
      steps_(file, schema::steps),
      first_edges_(file, schema::first_edges),
      ends_(file, schema::ends),
      strengths_(file, schema::strengths),
      sources_(file, schema::edge_sources),
      degrees_(file, schema::degrees),
      source_shares_(file, schema::source_shares) {
  if (first_runs_.size() != degrees_.size() + 1 || first_edges_.size() != steps_.size() + 1)
    file.fail_damaged(schema::graph);
}

Index Graph::stated_degree(Concept concept_id) const {
  const Index first = first_run(concept_id);
  const Step* stop = std::lower_bound(steps_.data() + first, steps_.data() + end_run(concept_id),
                                      forwards(codes.stated));
  return static_cast<Index>(first_edges_[stop - steps_.data()] - first_edges_[first]);
}

}  // namespace blendspace::learned
