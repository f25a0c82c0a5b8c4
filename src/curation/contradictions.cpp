#include "curation/contradictions.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <set>
#include <utility>

namespace blendspace::curation {

using learned::Concept;
using learned::Triple;

void add_sources(const query::Session& session, const Triple& triple, DoubtfulAssertion& found) {
  const std::pair<model::Slot, Index> key(model::feature_slot(triple.relation, model::Side::end),
                                          triple.end);
  for (const auto& [source, edge] : session.graph.statements(triple.start)) {
    if (edge.key() == key && edge.weight != 0)
      (edge.weight > 0 ? found.sources : found.denied_by)
          .push_back(session.model.description.sources[source].name);
  }
}

std::vector<Triple> contradictions_at(const query::Session& session, Concept start) {
  if (session.model.description.sources.size() < 2) return {};
  std::array<std::set<Triple>, 2> denied_and_asserted;
  for (const auto& [source, edge] : session.graph.statements(start)) {
    if (model::open_side(edge.slot) == model::Side::end && edge.weight != 0)
      denied_and_asserted[edge.weight > 0 ? 1 : 0].insert(
          {start, model::relation_of(edge.slot), static_cast<Concept>(edge.other)});
  }
  std::vector<Triple> both;
  std::ranges::set_intersection(denied_and_asserted[0], denied_and_asserted[1],
                                std::back_inserter(both));
  return both;
}

}  // namespace blendspace::curation
