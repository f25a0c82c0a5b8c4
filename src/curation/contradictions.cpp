#include "curation/contradictions.hpp"

#include <span>
#include <utility>

namespace blendspace::curation {

using learned::Concept;
using learned::Triple;

void add_sources(const query::Session& session, const Triple& triple, DoubtfulAssertion& found) {
  query::Parties parties = session.graph.parties(
      triple.start, model::feature_slot(triple.relation, model::Side::end), triple.end);
  found.sources = std::move(parties.asserting);
  found.denied_by = std::move(parties.denying);
}

std::vector<Triple> contradictions_at(const query::Session& session, Concept start) {
  const model::Model& model = session.model;
  std::vector<Triple> found;
  session.graph.for_each_testimony(
      start, [&](std::span<const query::SourceEdge> statements, const model::Testimony& testimony) {
        const query::SourceEdge& edge = statements[0];
        if (!testimony.is_contradiction() || model::open_side(edge.slot) != model::Side::end)
          return;
        const Triple triple{start, model::relation_of(edge.slot), static_cast<Concept>(edge.other)};
        if (start <= triple.end || !model.recipe.is_symmetric(model.relations[triple.relation]))
          found.push_back(triple);
      });
  return found;
}

}  // namespace blendspace::curation
