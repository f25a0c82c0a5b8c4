#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "query/space/concepts.hpp"

namespace blendspace::query {
namespace {

using graph::SourceEdge;

struct Stated {
  Slot slot;
  Item other;
  float weight;
  std::vector<SourceEdge> statements;
};

}  // namespace

std::vector<KnownAssertion> known_of(Session& session, const std::string& concept_label,
                                     Index top) {
  const model::StoredModel& model = session.model;
  if (model.relations.empty())
    fail("{} has no assertions; build it from triples, or ask `similar`", model.file.path());
  model.require_cells("listing what is known");
  const Item named = session.require(concept_label);
  std::vector<Stated> entries;
  session.statements.for_each_testimony(
      named, [&](std::span<const SourceEdge> statements, const model::Testimony& testimony) {
        const SourceEdge& edge = statements[0];
        // An assertion from a concept to itself is there twice, and so is a symmetric one.
        if (is_forwards(edge.slot) ||
            (edge.other != named &&
             !model.recipe.is_symmetric(model.relations[model::relation_of(edge.slot)])))
          entries.push_back(
              {edge.slot, edge.other, testimony.weight(), {statements.begin(), statements.end()}});
      });
  const auto shown = entries.begin() + std::min(top, std::ssize(entries));
  std::ranges::partial_sort(entries, shown, {}, [](const Stated& edge) {
    return std::tuple(-std::abs(edge.weight), !is_forwards(edge.slot), edge.slot, edge.other);
  });

  std::vector<KnownAssertion> known;
  for (const Stated& edge : std::span(entries.begin(), shown)) {
    KnownAssertion& next = known.emplace_back(
        KnownAssertion{model.label(named), model.relations[model::relation_of(edge.slot)],
                       model.label(edge.other), edge.weight});
    if (!is_forwards(edge.slot)) std::swap(next.start, next.end);
    graph::Parties parties = session.statements.parties(edge.statements);
    if (parties.denying.empty() || (parties.asserting.empty() && edge.weight < 0)) {
      for (const SourceEdge& each : edge.statements)
        next.sources.push_back(model.description.sources[each.source].name);
    } else {
      next.sources = std::move(parties.asserting);
      next.denied_by = std::move(parties.denying);
    }
  }
  return known;
}

}  // namespace blendspace::query
