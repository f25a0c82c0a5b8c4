#include "query/predict/predict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "core/error.hpp"
#include "core/listener.hpp"
#include "core/log.hpp"
#include "query/predict/analogues.hpp"
#include "query/predict/phrases.hpp"
#include "query/space/concepts.hpp"

namespace blendspace::query {
namespace {

using model::Kind;
using model::Side;
using model::Slot;

bool is_open(std::string_view text, bool is_label) {
  return text.empty() || ((text == "_" || text == "?") && !is_label);
}

Item concept_in(Session& session, const std::string& text, Kind kind = Kind::concept_label) {
  return is_open(text, session.lexicon.exact(text, kind) != no_item) ? no_item
                                                                     : session.require(text, kind);
}

Candidate assertion_of(Item named, Slot slot, Item other, double score, double known_weight) {
  const bool end_open = model::open_side(slot) == Side::end;
  return {end_open ? named : other, static_cast<int>(model::relation_of(slot)),
          end_open ? other : named, score, known_weight};
}

void fill_slot(Session& session, Item named, Slot slot, const PredictOptions& options,
               std::vector<Candidate>& found) {
  const Table& table = session.space.require_table(Kind::concept_label,
                                                   result_source(session, options.source, named));
  Vector scores = session.predictor.scores(named, slot, table, options.basis);
  const auto drop = [&](Item item) {
    if (const Index c = table.place_of(item); c >= 0) scores[c] = no_score;
  };
  if (session.graph.weight(named, slot, named) == 0) drop(named);
  for (const Edge& edge : session.graph.edges(named, slot)) {
    if (options.only_new && edge.weight != 0) drop(edge.other);
  }
  for (const auto& [item, score] : table.best(scores, options.top))
    found.push_back(
        assertion_of(named, slot, item, score, session.graph.weight(named, slot, item)));
}

struct OpenSlot {
  Item named;
  Slot slot;
};

void fill_learned(Session& session, std::span<const OpenSlot> slots, const PredictOptions& options,
                  std::vector<Candidate>& found) {
  std::vector<learned::Question> questions;
  for (const auto& [named, slot] : slots) {
    learned::Question& question = questions.emplace_back(session.learned.question(
        named, slot, result_source(session, options.source, named), options.top));
    if (!options.only_new) continue;
    question.allows = [in_source = question.allows,
                       known = session.graph.edges(named, slot)](learned::Concept answer) {
      const auto edge = std::ranges::lower_bound(known, answer, {}, &Edge::other);
      return in_source(answer) &&
             (edge == known.end() || edge->other != answer || edge->weight == 0);
    };
  }
  const auto lists = session.learned.predictor().answer(std::move(questions), options.basis);
  for (std::size_t q = 0; q < slots.size(); ++q) {
    const auto [named, slot] = slots[q];
    for (const auto& [item, score] :
         std::span(lists[q]).first(std::min(std::ssize(lists[q]), options.top)))
      found.push_back(
          assertion_of(named, slot, item, score, session.graph.weight(named, slot, item)));
  }
}

void fill_slots(Session& session, std::span<const OpenSlot> slots, const PredictOptions& options,
                std::vector<Candidate>& found) {
  if (!session.learned.exists()) {
    for (const auto& [named, slot] : slots) {
      check_in();
      fill_slot(session, named, slot, options, found);
    }
    return;
  }
  for (std::size_t first = 0; first < slots.size(); first += learned::questions_together) {
    check_in();
    fill_learned(session,
                 slots.subspan(first, std::min(learned::questions_together, slots.size() - first)),
                 options, found);
  }
}

float score_of(const Session& session, const Candidate& asked, Basis basis) {
  if (session.learned.exists()) return session.learned.predictor().score(asked.triple(), basis);
  return score_written(session, session.model.label(asked.start), asked.relation,
                       session.model.label(asked.end), basis);
}

void check_named(Session& session, Item item) {
  if (session.learned.exists()) {
    if (!session.learned.predictor().knows(item))
      fail(
          "no assertion names '{}', so nothing can be predicted of it; add one with `blendspace "
          "update`",
          session.model.label(item));
    return;
  }
  if (norm(session.space.vector(item)) > 0) return;
  if (std::ranges::all_of(session.graph.edges(item),
                          [](const Edge& edge) { return edge.weight == 0; }))
    session.space.require_vector(item);
  session.warnings.push_back(
      fmt::format("'{}' is not represented on the model's axes, so the scores rest on little",
                  session.model.label(item)));
}

/// Gives each its confidence, and says what the user should know of the model.
void finish_learned(Session& session, Basis basis, std::vector<Candidate>& found) {
  const learned::Predictor& predictor = session.learned.predictor();
  for (Candidate& each : found) {
    each.confidence = predictor.confidence(each.triple(), static_cast<float>(each.score), basis);
    if (each.score <= learned::denied_score && each.known_weight == 0) each.known_weight = -1;
  }
  const std::map<std::string, double>& figures = session.model.description.figures;
  if (const auto due = figures.find("learning_due"); due != figures.end() && due->second != 0)
    session.warnings.emplace_back(
        "much has changed since the ranker was fitted; run `blendspace learn` again");
  // A model that has an estimate told of its doubts when it learned, and its curve allows for them.
  if (const auto caution = doubt_about_confidence(figures);
      caution && !figures.contains("completeness"))
    session.warnings.push_back(*caution);
  if (!session.model.has_cells)
    session.warnings.emplace_back(
        "a slim copy predicts from its factors alone, and cannot tell which answers the sources "
        "have");
}

/// With both ends open, the search starts from the concepts that take the relation most often.
constexpr Index busiest_concepts = 20;

std::vector<Item> busiest(const Graph& graph, Slot slot) {
  Best best(busiest_concepts);
  for (const Feature& feature : graph.features(slot))
    best.offer(feature.named, static_cast<double>(graph.degree(feature)));
  std::vector<Item> items;
  for (const Scored& each : best.take()) items.push_back(each.item);
  return items;
}

/// For a model without relations: cells of U Σ Vᵀ, or for topics P(word | document).
std::vector<Candidate> predict_cells(Session& session, const Pattern& pattern,
                                     const PredictOptions& options) {
  const model::Model& model = session.model;
  const Kind kind = session.corpus.exists() ? Kind::document : Kind::column;
  const Item row = concept_in(session, pattern[0]);
  const Item column = concept_in(session, pattern[2], kind);
  if ((row == no_item && column == no_item) || (row != no_item && !model.is_row(row)) ||
      (column != no_item && model.is_row(column))) {
    fail<UsageError>(
        "this model has no relations; ask for a cell as ROW COLUMN, with _ for at most one of "
        "them");
  }
  if (options.only_new)
    model.require_cells("--new, which must know the cells that the sources have,");
  if (!model.has_cells)
    session.warnings.emplace_back("a slim copy has no cells, so `known` is false for every answer");
  const int source = session.lexicon.source_named(options.source);
  const auto given_or_all = [&](const Item& given, Kind of_kind) {
    return given != no_item ? std::span(&given, 1) : session.space.table(of_kind, source).items();
  };
  std::vector<Candidate> found;
  for (const Item j : given_or_all(column, kind)) {
    Vector scaled = model.factor(j);
    for (std::size_t l = 0; l < scaled.size() && !model.has_topics(); ++l)
      scaled[l] *= static_cast<float>(model.values[l]);
    std::map<Index, double> known;
    if (model.has_cells)
      model.for_each_weighted(model.column_of(j),
                              [&](Index i, double value) { known[i] += value; });
    for (const Item i : given_or_all(row, Kind::concept_label)) {
      const double weight = known.contains(i) ? known[i] : 0;
      if (!options.only_new || weight == 0)
        found.push_back({i, -1, j, dot(model.factor(i), scaled), weight});
    }
  }
  return found;
}

/// With the relation open, each one costs a fit, so among many those are skipped that neither the
/// concept nor any like it has. A learned model has no such cost, and a model of format 1 answers
/// as it always has.
void keep_usual(Session& session, std::vector<OpenSlot>& slots) {
  constexpr std::size_t few_relations = 50;
  if (slots.size() <= few_relations || !session.graph.is_indexed() || session.learned.exists() ||
      session.model.recipe.classic)
    return;
  const std::vector<Slot> usual = usual_slots(session.graph, slots.front().named);
  const auto is_unusual = [&](const OpenSlot& open) {
    return !std::ranges::binary_search(usual, open.slot);
  };
  if (std::ranges::all_of(slots, is_unusual)) return;
  if (const auto skipped = static_cast<Index>(std::erase_if(slots, is_unusual)); skipped > 0)
    session.warnings.push_back(fmt::format(
        "skipped {} that neither '{}' nor any concept like it has; name one to ask about it",
        counted(skipped, "relation"), session.model.label(slots.front().named)));
}

/// Of a symmetric pair that was found from both its ends, keeps the higher score.
void drop_mirrors(const model::Model& model, std::vector<Candidate>& found) {
  std::ranges::stable_sort(found, std::greater(), &Candidate::score);
  std::set<std::tuple<Item, int, Item>> pairs;
  std::vector<Candidate> kept;
  std::ranges::copy_if(found, std::back_inserter(kept), [&](const Candidate& each) {
    return !model.recipe.is_symmetric(model.relations[each.relation]) ||
           pairs
               .emplace(std::min(each.start, each.end), each.relation,
                        std::max(each.start, each.end))
               .second;
  });
  found = std::move(kept);
}

std::vector<Candidate> predict_assertions(Session& session, const Pattern& pattern,
                                          const PredictOptions& options) {
  if (!session.learned.exists()) session.model.require_cells("a prediction");
  if (options.only_new) session.model.require_cells("--new, which must know the assertions,");
  const Item start = concept_in(session, pattern[0]);
  const Item end = concept_in(session, pattern[2]);
  const bool any_relation =
      is_open(pattern[1], session.lexicon.find_relation(pattern[1]) >= 0 && !pattern[1].empty());
  const int first = any_relation ? 0 : session.lexicon.require_relation(pattern[1]);
  const int stop = any_relation ? static_cast<int>(session.model.relations.size()) : first + 1;
  const bool from_end = start == no_item && end != no_item;
  for (const Item item : {start, end}) {
    if (item != no_item) check_named(session, item);
  }
  std::vector<OpenSlot> open_slots;
  std::vector<Candidate> found;
  for (int relation = first; relation < stop; ++relation) {
    const Slot slot = model::feature_slot(relation, from_end ? Side::start : Side::end);
    if (start != no_item && end != no_item) {
      const double weight = session.graph.weight(start, slot, end);
      const float score = score_of(session, {start, relation, end}, options.basis);
      if (!std::isnan(score) && (!options.only_new || weight == 0))
        found.push_back({start, relation, end, score, weight});
      if (std::isnan(score) && !any_relation)
        fail(
            "the model has a column for neither feature of this assertion, so it has no score; "
            "build without --classic to get an estimate");
      continue;
    }
    for (const Item named :
         start == end ? busiest(session.graph, slot) : std::vector{from_end ? end : start})
      open_slots.push_back({named, slot});
  }
  if (any_relation && (start == no_item) != (end == no_item)) keep_usual(session, open_slots);
  fill_slots(session, open_slots, options, found);
  if (start != no_item || end != no_item) return found;
  drop_mirrors(session.model, found);
  session.warnings.push_back(
      fmt::format("with both ends open, this is a sample: it starts from the {} concepts that "
                  "take each relation most often. `blendspace complete` covers the whole base",
                  busiest_concepts));
  return found;
}

}  // namespace

std::vector<Candidate> predict(Session& session, const Pattern& pattern,
                               const PredictOptions& asked) {
  PredictOptions options = asked;
  options.basis = session.learned.usable(asked.basis);
  std::vector<Candidate> found = session.model.relations.empty()
                                     ? predict_cells(session, pattern, options)
                                     : predict_assertions(session, pattern, options);
  std::ranges::stable_sort(found, std::greater(), &Candidate::score);
  found.resize(std::min(std::ssize(found), options.top));
  if (session.learned.exists()) finish_learned(session, options.basis, found);
  return found;
}

std::vector<Scored> fitting_concepts(Session& session,
                                     std::span<const std::pair<Pattern, double>> features,
                                     const PredictOptions& options) {
  Vector sum(session.model.rank(), 0.0F);
  std::vector<std::pair<Item, Slot>> given;
  for (const auto& [pattern, weight] : features) {
    const Item start = concept_in(session, pattern[0]);
    const Item end = concept_in(session, pattern[2]);
    if ((start == no_item) == (end == no_item))
      fail<UsageError>("a feature has one open end, as in --feature _ IsA animal 1");
    const auto [named, slot] = given.emplace_back(
        std::max(start, end), model::feature_slot(session.lexicon.require_relation(pattern[1]),
                                                  start == no_item ? Side::start : Side::end));
    const Vector vector = session.predictor.feature_vector(named, slot);
    if (norm(vector) == 0)
      fail(
          "the model has no column for '{} {} {}'; choose another feature, or build without "
          "--classic",
          pattern[0], pattern[1], pattern[2]);
    add_scaled(weight, vector, sum);
  }
  const Table& table = session.space.require_table(
      Kind::concept_label, result_source(session, options.source, given.at(0).first));
  Vector scores = table.products(sum);
  const std::span<const float> norms = table.norms();
  for (std::size_t c = 0; c < scores.size(); ++c)
    scores[c] = norms[c] > 0 ? scores[c] * norms[c] : no_score;
  for (const auto& [named, slot] : given) {
    for (const Edge& edge : session.graph.edges(named, slot)) {
      if (const Index c = table.place_of(edge.other); options.only_new && c >= 0)
        scores[c] = no_score;
    }
  }
  return table.best(scores, options.top);
}

std::vector<Support> explain(Session& session, const Candidate& prediction) {
  constexpr std::size_t most = 5;
  if (prediction.relation < 0) return {};
  const Graph& graph = session.graph;
  std::vector<Support> found;
  const auto add = [&](Item named, Slot slot, Item other, double weight) {
    found.push_back({assertion_of(named, slot, other, weight, graph.weight(named, slot, other))});
  };
  const Slot slot = model::feature_slot(prediction.relation, Side::end);
  for (const auto& [named, side, other] :
       {std::tuple(prediction.start, slot, prediction.end),
        std::tuple(prediction.end, model::mirror(slot), prediction.start)}) {
    const Vector direction = unit(session.space.vector(other));
    for (const Edge& edge : graph.edges(named, side)) {
      const double cosine =
          edge.other == other ? 1 : dot(direction, unit(session.space.vector(edge.other)));
      if (edge.weight > 0 && cosine > 0 && (edge.other != other || side == slot))
        add(named, side, edge.other, cosine);
    }
  }
  std::ranges::stable_sort(found, std::greater(),
                           [](const Support& support) { return support.assertion.score; });
  found.resize(std::min(found.size(), most));
  if (!session.model.recipe.classic) {
    for (const auto& [partner, edge] :
         session.predictor.crossing.grounds(prediction.start, slot, prediction.end))
      add(partner, edge.slot, edge.other, edge.weight);
    const auto reached = session.predictor.paths.follow(prediction.start, slot);
    if (const auto path = reached.find(prediction.end); path != reached.end()) {
      const auto& [strength, confidence, first, second, via] = path->second;
      for (const auto& [from, step, to] :
           {std::tuple(prediction.start, first, via != no_item ? via : prediction.end),
            std::tuple(via, second, prediction.end)}) {
        if (from == no_item) continue;
        const Candidate next = assertion_of(from, step, to, 0, 0);
        if (std::ranges::none_of(found, [&](const Support& s) {
              return s.assertion.start == next.start && s.assertion.relation == next.relation &&
                     s.assertion.end == next.end;
            }))
          add(from, step, to, confidence);
      }
    }
  }
  for (auto& [assertion, sources] : found)
    sources = graph.sources_of(assertion.start, model::feature_slot(assertion.relation, Side::end),
                               assertion.end);
  return found;
}

}  // namespace blendspace::query
