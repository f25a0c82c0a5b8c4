#include <algorithm>
#include <cmath>
#include <map>

#include "query/space/closeness.hpp"
#include "query/space/concepts.hpp"

namespace blendspace::query {
namespace {

/// The relations that may link A to B.
struct Links {
  /// Slots, with their shares.
  std::vector<Scored> slots;
  /// From 0 to 1: how sure it is that any does.
  double sureness = 0;
};

/// Those that are asserted, by their weights.
Links asserted_links(const graph::Graph& graph, Item from, Item to) {
  Links found{.sureness = 1};
  graph.for_each_edge(from, [&](const graph::Edge& edge) {
    if (edge.end == to && edge.weight > 0) found.slots.push_back({edge.slot, edge.weight});
  });
  return found;
}

/// The likeliest of those that the two concepts' other assertions make room for.
Links predicted_links(const Session& session, Concept from, Concept to) {
  constexpr Index most_slots = 3;
  // An answer at this place on its list is half sure.
  constexpr double half_sure_place = 100;
  const predict::Predictor& predictor = *session.predictor;
  const std::vector<Slot> arriving = predict::likely_slots(predictor.known, to);
  Best best(most_slots);
  for (const Slot slot : predict::likely_slots(predictor.known, from)) {
    if (std::ranges::binary_search(arriving, mirror(slot)))
      best.offer(slot, predictor.score(triple_of(from, slot, to), Basis::all));
  }
  Links found{best.take()};
  if (found.slots.empty()) return found;
  const auto [slot, score] = found.slots.front();
  const predict::Question question = session.predictor.question(from, slot, any_source, 0);
  const double least = score;
  const auto ahead = std::ranges::count_if(predictor.answer({question}, Basis::all).front(),
                                           [&](const Scored& each) { return each.score > least; });
  found.sureness = 1 / (1 + static_cast<double>(ahead) / half_sure_place);
  for (Scored& each : found.slots) each.score = std::exp(each.score - least);
  return found;
}

/// For each answer that the links predict from C, its chance among them.
std::map<Item, double> predicted_answers(const Session& session, const Links& links, Item c,
                                         int source, Index top) {
  std::map<Item, double> chances;
  for (const auto& [slot, share] : links.slots) {
    const std::vector<Scored> list =
        session.predictor->answer({session.predictor.question(c, slot, source, top)}, Basis::all)
            .front();
    double total = 0;
    for (const Scored& each : list) total += std::exp(each.score - list.front().score);
    for (const auto& [answer, score] : list)
      chances[answer] += share * std::exp(score - list.front().score) / total;
    // What is said of C alone has no other evidence, and yet is what tells it apart.
    constexpr double chance_of_known = 0.5;
    const std::span<const Concept> known = session.graph->run(c, slot).ends;
    for (const Concept answer :
         known.first(std::min(std::ssize(known), Index{graph::most_followed_edges}))) {
      if (session.graph->run(answer, mirror(slot)).ends.size() == 1)
        chances[answer] += share * chance_of_known / static_cast<double>(known.size());
    }
  }
  return chances;
}

/// Adds to each predicted answer, as far as the links are sure, by its chance and by how like B it
/// is.
void add_predictions(const Session& session, const Links& links, const std::array<Item, 3>& abc,
                     int source, Index top, const VectorTable& table, Vector& scores) {
  // These are in logarithms of chances. `tests/bench/text_and_numbers.py analogies --valid` tries
  // them.
  constexpr double per_likeness = 2;
  constexpr double for_sharing_with_a = -1;
  constexpr double whole_range = 6;
  // Beside 1 for the offset between the vectors.
  constexpr double weight_if_sure = 3;
  const graph::Graph& graph = *session.graph;
  const Vector like_b = unit(session.space.vector(abc[1]));
  std::vector<Scored> merits;
  for (const auto& [answer, chance] : predicted_answers(session, links, abc[2], source, top)) {
    const Item own = answer;
    // What A has too does not tell C from it, as B tells A.
    const bool is_shared = std::ranges::any_of(
        links.slots, [&](const Scored& link) { return graph.run(abc[0], link.item).has(own); });
    merits.push_back({own, std::log(chance) + (is_shared ? for_sharing_with_a : 0) +
                               per_likeness * dot(like_b, unit(session.space.vector(own)))});
  }
  if (merits.empty()) return;
  const double best = std::ranges::max(merits, {}, &Scored::score).score;
  const double weight = weight_if_sure * links.sureness;
  for (const auto& [answer, merit] : merits) {
    if (const Index c = table.place_of(answer); c >= 0)
      scores[c] += static_cast<float>(weight * std::max(0.0, 1 - (best - merit) / whole_range));
  }
  for (float& score : scores) score /= static_cast<float>(1 + weight);
}

}  // namespace

std::vector<Scored> analogy(Session& session, const std::array<std::string, 3>& abc,
                            const std::string& source, Index top, const std::string& ranking) {
  const model::StoredModel& model = session.model;
  const std::array items{session.require(abc[0]), session.require(abc[1]), session.require(abc[2])};
  Links links;
  if (model.has_cells && !model.relations.empty() && !model.recipe.classic && !model.has_topics() &&
      session.predictor->known.knows(items[2], Basis::all)) {
    const predict::Knowledge& known = session.predictor->known;
    links = asserted_links(known.graph, items[0], items[1]);
    if (links.slots.empty() && known.is_learned() && known.knows(items[0], Basis::all) &&
        known.knows(items[1], Basis::all))
      links =
          predicted_links(session, static_cast<Concept>(items[0]), static_cast<Concept>(items[1]));
  }
  // A learned model can do without the vectors of concepts that its axes do not reach.
  const bool needs_vectors = links.slots.empty() || !session.predictor.is_learned();
  Vector direction(model.rank(), 0.0F);
  for (int i = 0; i < 3; ++i)
    add_scaled(
        i == 0 ? -1 : 1,
        unit(needs_vectors ? vector_to_compare(session, items[i]) : session.space.vector(items[i])),
        direction);
  const bool crosses = model.own_source(items[0]) != model.own_source(items[1]);
  const int answers_source = result_source(session, source, items[crosses ? 1 : 2]);
  const VectorTable& table =
      session.space.require_table(model::Kind::concept_label, answers_source);
  Vector scores = table.products(unit(direction));
  // The answer should lie beside C, and be of B's sort.
  if (const std::array<Scored, 2> anchors{{{items[1], 1}, {items[2], 1}}};
      is_best(session, ranking) && lie_beside(model, anchors, table.items().front()))
    rescore_best(session.neighbourhoods, anchors, table, scores);
  const Vector by_offset = scores;
  if (!links.slots.empty())
    add_predictions(session, links, items, answers_source, top, table, scores);

  const bool has_direction = norm(direction) > 0;
  const std::span<const float> norms = table.norms();
  const std::span<const Item> candidates = table.items();
  for (std::size_t c = 0; c < scores.size(); ++c) {
    if ((has_direction ? norms[c] == 0 && scores[c] <= by_offset[c] : scores[c] <= 0) ||
        std::ranges::count(items, candidates[c]) > 0)
      scores[c] = no_score;
  }
  return table.best(scores, top);
}

}  // namespace blendspace::query
