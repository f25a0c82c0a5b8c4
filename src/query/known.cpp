#include "query/known.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"

namespace blendspace::query {
namespace {

struct Entry {
  Edge edge;
  std::vector<SourceEdge> statements;
};

bool starts_here(const Edge& edge) { return model::open_side(edge.slot) == model::Side::end; }

}  // namespace

std::vector<KnownAssertion> known_of(Session& session, const std::string& concept_label,
                                     Index top) {
  const model::Model& model = session.model;
  if (model.relations.empty())
    fail("{} has no assertions; build it from triples, or ask `similar`", model.file.path());
  model.require_cells("listing what is known");
  const Item named = session.require(concept_label);
  std::vector<Entry> entries;
  session.graph.for_each_testimony(
      named, [&](std::span<const SourceEdge> statements, const model::Testimony& testimony) {
        const Edge edge{statements[0].slot, testimony.weight(), statements[0].other};
        // An assertion from a concept to itself is there twice, and so is a symmetric one.
        if (starts_here(edge) ||
            (edge.other != named &&
             !model.recipe.is_symmetric(model.relations[model::relation_of(edge.slot)])))
          entries.push_back({edge, {statements.begin(), statements.end()}});
      });
  const auto shown = entries.begin() + std::min(top, std::ssize(entries));
  std::ranges::partial_sort(entries, shown, {}, [](const Entry& entry) {
    const Edge& edge = entry.edge;
    return std::tuple(-std::abs(edge.weight), !starts_here(edge), edge.slot, edge.other);
  });

  std::vector<KnownAssertion> known;
  for (const auto& [edge, statements] : std::span(entries.begin(), shown)) {
    KnownAssertion& next = known.emplace_back(
        KnownAssertion{model.label(named), model.relations[model::relation_of(edge.slot)],
                       model.label(edge.other), edge.weight});
    if (!starts_here(edge)) std::swap(next.start, next.end);
    Parties parties = session.graph.parties(statements);
    if (parties.denying.empty() || (parties.asserting.empty() && edge.weight < 0)) {
      for (const SourceEdge& each : statements)
        next.sources.push_back(model.description.sources[each.source].name);
    } else {
      next.sources = std::move(parties.asserting);
      next.denied_by = std::move(parties.denying);
    }
  }
  return known;
}

}  // namespace blendspace::query
