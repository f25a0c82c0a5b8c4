#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "query/space/closeness.hpp"
#include "query/space/concepts.hpp"

namespace blendspace::query {
namespace {

std::vector<Scored> given_parts(Session& session, const NeighbourQuery& question) {
  if (!question.senses_of.empty() || (!question.kind.empty() && question.kind != "concept"))
    fail<UsageError>(
        "with something given, `similar` lists concepts; leave out --kind and --senses-of");
  if (question.like.empty() && question.unlike.empty())
    fail<UsageError>("name at least one concept");
  std::vector<Scored> parts;
  for (const auto& [texts, sign] : {std::pair(&question.like, 1.0), {&question.unlike, -1.0}}) {
    for (const std::string& text : *texts) parts.push_back({session.require(text), sign});
  }
  return parts;
}

}  // namespace

std::vector<Scored> similar_with_given(Session& session, const NeighbourQuery& question) {
  const Given& given = *session.given;
  const std::map<Concept, Vector>& placed = given.placed();
  const std::vector<Scored> parts = given_parts(session, question);
  const bool ranks_best =
      closeness_named(session.model, session.neighbourhoods, question.ranking) == Closeness::best;
  const std::vector<Scored> gains =
      ranks_best ? gains_by_edges(given.graph, parts) : std::vector<Scored>();

  Search search{model::Kind::concept_label,
                result_source(session, question.source, parts[0].item),
                Vector(session.model.rank(), 0.0F),
                {},
                question.top};
  if (std::ranges::none_of(parts, [&](const Scored& part) { return placed.contains(part.item); })) {
    // Finding its words again would repeat their warnings.
    Session unheard(session.opened);
    unheard.among = session.among;
    search = similar(unheard, question);
  } else {
    for (const auto& [item, sign] : parts) {
      add_scaled(sign, placed.contains(item) ? placed.at(item) : session.space.vector(item),
                 search.direction);
      search.left_out.push_back(item);
    }
    std::ranges::copy_if(gains, std::back_inserter(search.gains),
                         [&](const Scored& each) { return !given.is_new(each.item); });
    if (session.among) search.among = session.among->members();
    search.weighing = ranks_best ? &session.neighbourhoods : nullptr;
    search.largest_gain = ranks_best ? 1 : 0;
  }

  Best best(question.top);
  const Vector direction = unit(search.direction);
  for (const auto& [item, score] : nearest(session.space, search)) best.offer(item, score);
  for (const auto& [item, vector] : placed) {
    if (!given.is_new(item) || !session.may_answer(item) ||
        std::ranges::count(search.left_out, item) > 0 ||
        (search.source != any_source && given.source_of(item) != search.source))
      continue;
    const std::span<const Scored> gain = with_key(gains, Item{item}, &Scored::item);
    const double score = dot(direction, unit(vector)) + (gain.empty() ? 0 : gain.front().score);
    if (score != 0)
      best.offer(item,
                 ranks_best
                     ? score / 2 * weight_of_count(static_cast<float>(given.graph.degree(item) + 1))
                     : score);
  }
  if (best.size() == 0)
    fail(
        "what is given of '{}' has nothing in common with any other concept; give assertions that "
        "name the model's concepts, or words that its descriptions have",
        session.label(parts[0].item));
  return best.take();
}

}  // namespace blendspace::query
