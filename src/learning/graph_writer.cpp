#include "learning/graph_writer.hpp"

#include <algorithm>

#include "model/schema.hpp"

namespace blendspace::learning {

namespace {

/// A relation may answer with the concept that is asked about if this share of its assertions do.
constexpr double least_loop_share = 0.01;

/// Each assertion from both its ends, with a step in place of the relation.
Assertions own_edges(const Base& base, const Assertions& assertions) {
  Assertions edges;
  edges.reserve(2 * assertions.size());
  for (const auto& [triple, strength, sources] : assertions) {
    edges.push_back(
        {{triple.start, learned::forwards(triple.relation), triple.end}, strength, sources});
    edges.push_back(
        {{triple.end, learned::backwards(triple.relation), triple.start}, strength, sources});
  }
  return deal(base, edges);
}

template <class Get>
void write_member(parallel::ArraySink& sink, const char* path, const Assertions& edges, Get get) {
  Buffer<std::invoke_result_t<Get, Assertion>> values(edges.size());
  std::ranges::transform(edges, values.begin(), get);
  sink.write(path, values);
}

void add_source_shares(std::span<const Assertion> edges, Buffer<std::uint8_t>& shares) {
  for (std::size_t channel = 0; channel < learned::source_channels; ++channel) {
    const auto has = [&](const Assertion& edge) { return (edge.sources >> channel & 1U) != 0; };
    const auto stated =
        std::ranges::count_if(edges, [](const Assertion& edge) { return edge.sources != 0; });
    shares.push_back(stated == 0 ? 0 : 255 * std::ranges::count_if(edges, has) / stated);
  }
}

}  // namespace

void save_graph(parallel::ArraySink& sink, const Base& base, const Assertions& assertions) {
  namespace schema = model::schema::learned;
  const Assertions edges = own_edges(base, assertions);
  Buffer<std::uint64_t> first_runs;
  Buffer<std::uint64_t> first_edges;
  Buffer<Step> steps;
  Buffer<std::uint32_t> degrees;
  Buffer<std::uint8_t> source_shares;
  std::size_t edge = 0;
  for (Index owned = base.owners.begin(); owned < base.owners.end(); ++owned) {
    first_runs.push_back(steps.size());
    const std::size_t first = edge;
    for (; edge < edges.size() && edges[edge].triple.start == owned; ++edge) {
      if (edge > first && edges[edge].triple.relation == steps.back()) continue;
      steps.push_back(edges[edge].triple.relation);
      first_edges.push_back(edge);
    }
    degrees.push_back(static_cast<std::uint32_t>(edge - first));
    add_source_shares(std::span(edges).subspan(first, edge - first), source_shares);
  }
  first_runs.push_back(steps.size());
  first_edges.push_back(edges.size());

  sink.write_offsets(schema::first_runs, first_runs);
  sink.write(schema::steps, steps);
  sink.write_offsets(schema::first_edges, first_edges);
  write_member(sink, schema::ends, edges, [](const Assertion& each) { return each.triple.end; });
  write_member(sink, schema::strengths, edges, [](const Assertion& each) { return each.strength; });
  write_member(sink, schema::edge_sources, edges,
               [](const Assertion& each) { return each.sources; });
  sink.write(schema::degrees, degrees);
  sink.write(schema::source_shares, source_shares, learned::source_channels);
}

void save_exceptions(parallel::ArraySink& sink, const Base& base, const Assertions& assertions) {
  const learned::RelationCodes codes = base.codes();
  std::vector<std::uint32_t> denials;
  std::vector<double> counts(codes.stated, 0);
  std::vector<double> loops(codes.stated, 0);
  for (const Assertion& assertion : assertions) {
    const auto [start, relation, end] = assertion.triple;
    if (codes.is_denial(relation))
      denials.insert(denials.end(), {start, codes.denied_by(relation), end});
    if (relation >= codes.stated) continue;
    counts[relation] += 1;
    loops[relation] += start == end ? 1 : 0;
  }
  base.comm.reduce_in_place(counts);
  base.comm.reduce_in_place(loops);
  std::vector<std::uint8_t> has_loops(codes.stated);
  for (Relation r = 0; r < codes.stated; ++r)
    has_loops[r] = loops[r] > least_loop_share * counts[r] ? 1 : 0;
  sink.write(model::schema::learned::denials, denials, 3);
  save_doubts(sink, base);
  sink.write_once(model::schema::learned::loops, has_loops);
}

}  // namespace blendspace::learning
