#include "query/space/concepts.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "core/error.hpp"
#include "model/scaling.hpp"
#include "model/schema.hpp"
#include "predict/likeness.hpp"
#include "query/space/closeness.hpp"

namespace blendspace::query {
namespace {

using model::Kind;

std::vector<Scored> signed_parts(Session& session, const NeighbourQuery& question) {
  if (question.like.empty() && question.unlike.empty())
    fail<UsageError>("name at least one concept");
  const Kind preferred = question.kind.empty() ? Kind::concept_label : kind_named(question.kind);
  std::vector<Scored> parts;
  for (const auto& [texts, sign] : {std::pair(&question.like, 1.0), {&question.unlike, -1.0}}) {
    for (const std::string& text : *texts) {
      for (const Item item : session.lexicon.require_parts(text, session.warnings, preferred))
        parts.push_back({item, sign});
    }
  }
  return parts;
}

/// Derived links have no weight.
double weight_at(const graph::Graph& graph, Item item) {
  double sum = 0;
  graph.for_each_edge(item, [&](const graph::Edge& edge) { sum += std::abs(edge.weight); });
  return sum;
}

/// The most active concepts; the rest are dropped, which bounds the work.
std::vector<Scored> most_active(const std::map<Item, double>& activation) {
  constexpr Index most = 1500;
  Best best(most);
  for (const auto& [item, value] : activation) best.offer(item, std::abs(value));
  std::vector<Scored> kept = best.take();
  for (Scored& each : kept) each.score = activation.at(each.item);
  return kept;
}

/// exp(t W) x by its series. It grows with W's eigenvalues, the negative ones too, and a denial
/// passes on negative activation.
std::map<Item, double> spread(const graph::Graph& graph, std::vector<Scored> active) {
  constexpr double time = 2;
  constexpr int steps = 3;
  std::map<Item, double> total;
  for (int step = 1; step <= steps; ++step) {
    std::map<Item, double> next;
    for (const auto& [item, value] : active) {
      const double share = value * time / step / (weight_at(graph, item) + model::damping);
      graph.for_each_edge(item, [&](const graph::Edge& edge) {
        if (edge.weight != 0) next[edge.end] += share * edge.weight;
      });
    }
    for (const auto& [item, value] : next) total[item] += value;
    active = most_active(next);
  }
  return total;
}

/// Averages each sense's cosine with how much of its activation meets the context's, as a share of
/// the best sense's. A few axes blur senses, which have a handful of assertions each.
void add_graph_closeness(const graph::Graph& graph, const std::vector<Scored>& context,
                         std::vector<Scored>& senses) {
  const std::map<Item, double> reached = spread(graph, context);
  std::vector<double> meetings;
  for (const Scored& sense : senses) {
    double sum = 0;
    for (const auto& [item, value] : spread(graph, {{sense.item, 1}})) {
      if (const auto found = reached.find(item); found != reached.end())
        sum += value * found->second;
    }
    meetings.push_back(std::max(0.0, sum));
  }
  const double most = meetings.empty() ? 0 : std::ranges::max(meetings);
  for (std::size_t s = 0; s < senses.size() && most > 0; ++s)
    senses[s].score = (senses[s].score + meetings[s] / most) / 2;
}

}  // namespace

std::vector<Scored> gains_by_edges(const graph::Graph& graph, std::span<const Scored> parts) {
  std::map<Item, double> gains;
  predict::LikenessFinder finder(graph);
  for (const Scored& part : parts)
    finder.for_each_alike(static_cast<Concept>(part.item), graph::most_followed_edges, no_concept,
                          [&](Concept other, float likeness) {
                            gains[other] += part.score * std::sqrt(std::min(likeness, 1.0F)) /
                                            static_cast<double>(parts.size());
                          });
  std::vector<Scored> listed;
  listed.reserve(gains.size());
  for (const auto& [item, gain] : gains) listed.push_back({item, gain});
  return listed;
}

Vector vector_to_compare(Session& session, Item item) {
  const model::StoredModel& model = session.model;
  Vector vector = session.space.vector(item);
  if (norm(vector) > 0) return vector;
  const bool has_assertions = model.has_cells && !model.relations.empty()
                                  ? session.graph->is_stated(item)
                                  : session.neighbourhoods.of(item).size() > 1;
  if (!has_assertions || !model.is_row(item)) return session.space.require_vector(item);
  session.warnings.push_back(fmt::format(
      "the model's {} axes do not reach '{}', so it is compared by its assertions alone",
      model.rank(), model.label(item)));
  return vector;
}

bool is_best(const Session& session, const std::string& ranking) {
  return closeness_named(session.model, session.neighbourhoods, ranking) == Closeness::best;
}

bool lie_beside(const model::StoredModel& model, std::span<const Scored> parts, Item candidate) {
  const auto is_beside = [&](Item item) {
    return model.kind(item) == Kind::concept_label &&
           model.own_source(item) == model.own_source(candidate);
  };
  return is_beside(candidate) && std::ranges::all_of(parts, is_beside, &Scored::item);
}

int result_source(const Session& session, const std::string& name, Item item) {
  return name.empty() ? session.source_of(item) : session.lexicon.source_named(name);
}

Search similar(Session& session, const NeighbourQuery& question) {
  const std::vector<Scored> parts = signed_parts(session, question);
  const Kind kind =
      question.kind.empty() ? session.model.kind(parts[0].item) : kind_named(question.kind);
  const int source = result_source(session, question.source, parts[0].item);
  std::vector<Scored> reached = parts;
  std::erase_if(reached, [&](const Scored& part) {
    return norm(vector_to_compare(session, part.item)) == 0;
  });
  Search search{
      kind,
      source,
      reached.empty() ? Vector(session.model.rank(), 0.0F) : session.space.category(reached),
      {},
      question.top};
  if (session.among && kind != Kind::concept_label)
    fail<UsageError>("--among, --type and --prefix choose among concepts; add --kind concept");
  if (session.among) search.among = session.among->members();
  const Item candidate = session.space.require_first(kind, source);
  for (const Scored& part : parts) search.left_out.push_back(part.item);
  const bool ranks_best = is_best(session, question.ranking);
  const int candidates_source = session.model.own_source(candidate);
  if (parts.size() == 1 && parts[0].score > 0 &&
      session.model.own_source(parts[0].item) != candidates_source) {
    search.gains = ranks_best ? translation_gains(session.model, session.links, parts[0].item,
                                                  candidates_source)
                              : linked_neighbours(session.model, parts[0].item);
  } else if (ranks_best && lie_beside(session.model, parts, candidate)) {
    rank_best(session.neighbourhoods, parts, search);
  } else if (reached.empty() && session.model.has_cells) {
    search.gains = gains_by_edges(*session.graph, parts);
  }
  return search;
}

Search around_sentence(const Session& session, std::span<const Item> concepts, Vector direction,
                       Index top) {
  Search search{Kind::concept_label,
                session.model.own_source(concepts.front()),
                std::move(direction),
                {},
                top};
  std::vector<Scored> parts;
  for (const Item item : concepts) parts.push_back({item, 1});
  if (is_best(session, "")) rank_best(session.neighbourhoods, parts, search);
  return search;
}

std::vector<Scored> fitting_senses(Session& session, const NeighbourQuery& question) {
  Vector context(session.model.rank(), 0.0F);
  const std::vector<Scored> parts = signed_parts(session, question);
  for (const auto& [item, sign] : parts)
    add_scaled(sign, unit(vector_to_compare(session, item)), context);
  // Senses are spelt `word.n.01` or `word/n`, and also have such aliases where they are named after
  // a synonym.
  std::set<Item> senses;
  const Item word = session.lexicon.find(question.senses_of);
  const std::string spelt = word != no_item ? session.model.label(word) : question.senses_of;
  for (const char* mark : {".", "/"}) {
    for (const std::string& table : {std::string(model::schema::row_labels),
                                     model::schema::Pairs(model::schema::aliases).keys}) {
      const model::Strings labels(session.model.file, table);
      for (Index i = labels.lower_bound(spelt + mark);
           i < labels.size() && labels[i].starts_with(spelt + mark); ++i)
        senses.insert(session.lexicon.find(labels[i]));
    }
  }
  std::erase_if(senses, [&](Item sense) { return sense == no_item || !session.may_answer(sense); });
  if (senses.empty())
    fail("the model has no senses of '{}'; build it from WordNet with --senses bridge or spread",
         question.senses_of);
  std::vector<Scored> scored;
  for (const Item sense : senses) {
    if (const Vector direction = unit(session.space.vector(sense)); norm(direction) > 0)
      scored.push_back({sense, dot(direction, unit(context))});
  }
  const auto is_row = [&](const Scored& each) { return session.model.is_row(each.item); };
  if (is_best(session, question.ranking) && session.model.has_cells &&
      std::ranges::all_of(parts, is_row) && std::ranges::all_of(scored, is_row))
    add_graph_closeness(*session.graph, parts, scored);
  Best best(question.top);
  for (const auto& [sense, score] : scored) best.offer(sense, score);
  return best.take();
}

std::vector<Scored> related(Session& session, const NeighbourQuery& question) {
  const std::vector<Scored> parts = signed_parts(session, question);
  const int source = result_source(session, question.source, parts[0].item);
  const bool in_graph =
      question.kind.empty() &&
      (question.source.empty() || !session.model.description.sources[source].apart) &&
      std::ranges::all_of(parts, [&](const Scored& part) {
        return session.model.kind(part.item) == Kind::concept_label &&
               weight_at(*session.graph, part.item) > 0;
      });
  if (!in_graph) {
    // Without assertions the associations are A Aᵀ, whose eigenvalues are the squares of Σ.
    NeighbourQuery by_cosine = question;
    by_cosine.ranking = "cosine";
    // Finding its words again would repeat their warnings.
    Session unheard(session.opened);
    Search search = similar(unheard, by_cosine);
    const std::vector<double>& values = session.model.values;
    for (std::size_t l = 0; l < values.size(); ++l)
      search.direction[l] *= static_cast<float>(std::exp(std::pow(values[l] / values[0], 2)));
    return nearest(session.space, search);
  }
  std::map<Item, double> activation = spread(*session.graph, parts);
  for (const Scored& part : parts) activation.erase(part.item);
  Best best(question.top);
  for (const auto& [item, value] : most_active(activation)) {
    if (!question.source.empty() && session.model.blocks[source].row_scales[item] == 0) continue;
    // The symmetric form of the walk, so that hubs do not collect everything.
    constexpr double hub_damping = 20;
    best.offer(item,
               value * std::sqrt(hub_damping / (weight_at(*session.graph, item) + hub_damping)));
  }
  return best.take();
}

}  // namespace blendspace::query
