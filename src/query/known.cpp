#include "query/known.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"

namespace blendspace::query {

std::vector<KnownAssertion> known_of(Session& session, const std::string& concept_label,
                                     Index top) {
  const model::Model& model = session.model;
  if (model.relations.empty())
    fail("{} has no assertions; build it from triples, or ask `similar`", model.file.path());
  model.require_cells("listing what is known");
  const Item named = session.require(concept_label);
  const auto starts_here = [](const Edge& edge) {
    return model::open_side(edge.slot) == model::Side::end;
  };
  std::vector<Edge> edges;
  // An assertion from a concept to itself is there twice.
  std::ranges::copy_if(session.graph.edges(named), std::back_inserter(edges),
                       [&](const Edge& edge) { return starts_here(edge) || edge.other != named; });
  const auto shown = edges.begin() + std::min(top, std::ssize(edges));
  std::ranges::partial_sort(edges, shown, {}, [&](const Edge& edge) {
    return std::tuple(-std::abs(edge.weight), !starts_here(edge), edge.slot, edge.other);
  });

  std::vector<KnownAssertion> known;
  for (const Edge& edge : std::span(edges.begin(), shown)) {
    KnownAssertion& next = known.emplace_back(KnownAssertion{
        model.label(named), model.relations[model::relation_of(edge.slot)], model.label(edge.other),
        edge.weight, session.graph.sources_of(named, edge.slot, edge.other)});
    if (!starts_here(edge)) std::swap(next.start, next.end);
  }
  return known;
}

}  // namespace blendspace::query
