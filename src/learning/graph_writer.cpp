#include "learning/assertions.hpp"

#include <algorithm>

#include "core/sorted.hpp"
#include "model/schema.hpp"

namespace blendspace::learning {

namespace {

/// A relation may answer with the concept that is asked about if this share of its assertions do.
constexpr double least_loop_share = 0.01;

/// Writes the triples that the sources only doubt, if there are any. Nothing is learned from these,
/// and the graph lacks them; each loses some of its score.
void save_doubts(parallel::ArraySink& sink, const Base& base) {
  const auto is_light = [](double weight) { return weight > 0 && weight < model::veto_weight; };
  if (std::ranges::none_of(
          model::relative_weights(base.recipe, base.session.model.description.sources), is_light))
    return;
  WeightedTriples doubted;
  base.comm.agree([&] {
    for (Index owned = base.owners.begin(); owned < base.owners.end(); ++owned) {
      base.session.statements.for_each_testimony(
          owned, [&](std::span<const graph::SourceEdge> stated, const model::Testimony& testimony) {
            if (testimony.finding() == model::Finding::doubted)
              doubted.push_back(
                  {triple_of(owned, stated[0].slot, stated[0].other), testimony.penalty()});
          });
    }
  });
  doubted = send_to_starts(base, doubted);
  erase_repeats(doubted, &WeightedTriple::triple);
  if (!base.comm.any(!doubted.empty())) return;
  std::vector<Triple> triples;
  std::vector<float> penalties;
  for (const WeightedTriple& each : doubted) {
    triples.push_back(each.triple);
    penalties.push_back(each.strength);
  }
  parallel::write_structs<std::uint32_t>(sink, model::schema::learned::doubted_triples, triples);
  sink.write(model::schema::learned::doubt_penalties, penalties);
}

}  // namespace

void save_graph(parallel::ArraySink& sink, const Base& base, const WeightedTriples& assertions) {
  // Each assertion from both its ends, with a slot in place of the relation.
  WeightedTriples halves;
  halves.reserve(2 * assertions.size());
  for (const auto& [triple, strength, sources, weight] : assertions) {
    halves.push_back(
        {{triple.start, forwards(triple.relation), triple.end}, strength, sources, weight});
    halves.push_back(
        {{triple.end, backwards(triple.relation), triple.start}, strength, sources, weight});
  }
  halves = send_to_starts(base, halves);

  graph::Arrays arrays;
  arrays.reserve(0, halves.size());
  std::vector<graph::Edge> edges;
  auto next = halves.begin();
  for (Index owned = base.owners.begin(); owned < base.owners.end(); ++owned) {
    for (edges.clear(); next != halves.end() && next->triple.start == owned; ++next)
      edges.push_back(
          {next->triple.relation, next->triple.end, next->weight, next->strength, next->sources});
    arrays.add_concept(edges);
  }
  arrays.write_to(sink);
}

void save_exceptions(parallel::ArraySink& sink, const Base& base,
                     const WeightedTriples& assertions) {
  const RelationCodes codes = base.codes();
  std::vector<std::uint32_t> denials;
  std::vector<double> counts(codes.stated, 0);
  std::vector<double> loops(codes.stated, 0);
  for (const WeightedTriple& assertion : assertions) {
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
