#include "curation/contradictions.hpp"

#include <span>
#include <utility>

namespace blendspace::curation {

void add_sources(const query::Session& session, const Triple& triple, DoubtfulAssertion& found) {
  graph::Parties parties = session.statements.parties(triple);
  found.sources = std::move(parties.asserting);
  found.denied_by = std::move(parties.denying);
}

std::vector<Triple> contradictions_at(const query::Session& session, Concept start) {
  const model::StoredModel& model = session.model;
  std::vector<Triple> found;
  session.statements.for_each_testimony(
      start, [&](std::span<const graph::SourceEdge> statements, const model::Testimony& testimony) {
        const graph::SourceEdge& edge = statements[0];
        if (!testimony.is_contradiction() || !is_forwards(edge.slot)) return;
        const Triple triple{start, model::relation_of(edge.slot), static_cast<Concept>(edge.other)};
        if (start <= triple.end || !model.recipe.is_symmetric(model.relations[triple.relation]))
          found.push_back(triple);
      });
  return found;
}

}  // namespace blendspace::curation
