#include "query/predict/predict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <set>
#include <tuple>

#include "core/error.hpp"
#include "core/log.hpp"
#include "predict/likeness.hpp"
#include "query/space/concepts.hpp"

namespace blendspace::query {
namespace {

using model::Finding;
using model::Kind;
using model::Side;

bool is_open(std::string_view text, bool is_label) {
  return text.empty() || ((text == "_" || text == "?") && !is_label);
}

Item concept_in(Session& session, const std::string& text, Kind kind = Kind::concept_label) {
  return is_open(text, session.lexicon.exact(text, kind) != no_item) ? no_item
                                                                     : session.require(text, kind);
}

Predicted predicted(const predict::Knowledge& known, Triple triple, double score,
                    std::optional<Side> open) {
  return {triple.start,
          static_cast<int>(triple.relation),
          triple.end,
          score,
          known.is_denied(triple) ? Finding::denied : known.graph.finding(triple),
          open};
}

struct OpenSlot {
  Item named;
  Slot slot;
};

void fill_slots(Session& session, std::span<const OpenSlot> slots, const PredictOptions& options,
                std::vector<Predicted>& found) {
  const predict::Knowledge& known = session.predictor->known;
  std::vector<predict::Question> questions;
  for (const OpenSlot& open : slots) {
    predict::Question& question = questions.emplace_back(session.question(
        open.named, open.slot, result_source(session, options.source, open.named), options.top));
    const graph::Graph& graph = known.graph;
    question.allows =
        [&, in_source = question.allows, asserted = graph.run(open.named, open.slot),
         denied = graph.run(open.named, graph.codes.denial_of_slot(open.slot))](Concept answer) {
          if (options.only_new && (asserted.has(answer) || denied.has(answer))) return false;
          if (answer == open.named && known.is_classic() && !asserted.has(answer)) return false;
          return in_source(answer);
        };
  }
  const auto lists = session.predictor->answer(questions, options.basis);
  for (std::size_t q = 0; q < slots.size(); ++q) {
    for (const auto& [item, score] :
         std::span(lists[q]).first(std::min(std::ssize(lists[q]), options.top)))
      found.push_back(predicted(known, triple_of(questions[q].named, questions[q].slot, item),
                                score, model::open_side(questions[q].slot)));
  }
}

void check_named(Session& session, Item item, Basis basis) {
  const std::string label = session.label(item);
  const predict::Knowledge& known = session.predictor->known;
  if (known.has_text(item) && !known.knows(item, basis))
    fail<UsageError>("'{}' has a description but no vector; leave out --evidence factors", label);
  if (!known.knows(item, basis))
    fail(
        "no assertion names '{}', so nothing can be predicted of it; give one with --given, or add "
        "it with `blendspace update`",
        label);
  if (session.predictor.is_learned() || session.is_new(item) ||
      norm(session.space.vector(item)) > 0)
    return;
  if (known.graph.degree(item) == 0) session.space.require_vector(item);
  session.warnings.push_back(fmt::format(
      "'{}' is not represented on the model's axes, so the scores rest on little", label));
}

/// Gives each its confidence, and says what the user should know of the model.
void add_confidences(Session& session, Basis basis, std::vector<Predicted>& found) {
  for (Predicted& each : found)
    each.confidence =
        session.predictor->confidence(each.triple(), static_cast<float>(each.score), basis);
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

std::vector<Item> busiest(const graph::Features& features, Slot slot) {
  Best best(busiest_concepts);
  for (const model::Feature& feature : features.of(slot)) best.offer(feature.named, feature.cells);
  std::vector<Item> items;
  for (const Scored& each : best.take()) items.push_back(each.item);
  return items;
}

/// For a model without relations: cells of U Σ Vᵀ, or for topics P(word | document).
std::vector<Predicted> predict_cells(Session& session, const Pattern& pattern,
                                     const PredictOptions& options) {
  const model::StoredModel& model = session.model;
  const Kind kind = session.corpus.exists() ? Kind::document : Kind::column;
  const Item row = concept_in(session, pattern[0]);
  const Item column = concept_in(session, pattern[2], kind);
  if (session.among && column == no_item)
    fail<UsageError>("--among, --type and --prefix choose among rows; leave the row open");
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
  std::vector<Predicted> found;
  for (const Item j : given_or_all(column, kind)) {
    Vector scaled = model.factor(j);
    for (std::size_t l = 0; l < scaled.size() && !model.has_topics(); ++l)
      scaled[l] *= static_cast<float>(model.values[l]);
    std::map<Index, double> known;
    if (model.has_cells)
      model.for_each_weighted(model.column_of(j),
                              [&](Index i, double value) { known[i] += value; });
    for (const Item i : given_or_all(row, Kind::concept_label)) {
      if (row == no_item && !session.may_answer(i)) continue;
      const double weight = known.contains(i) ? known[i] : 0;
      if (!options.only_new || weight == 0)
        found.push_back({i, -1, j, dot(model.factor(i), scaled),
                         weight > 0   ? Finding::asserted
                         : weight < 0 ? Finding::denied
                                      : Finding::unknown});
    }
  }
  return found;
}

/// With the relation open, each one costs a fit and a search for rules, so among many those are
/// skipped that neither the concept nor any like it has. A learned model has no such cost.
void keep_usual(Session& session, std::vector<OpenSlot>& slots) {
  constexpr std::size_t few_relations = 50;
  constexpr std::size_t consulted_analogues = 20;
  const predict::Knowledge& known = session.predictor->known;
  if (slots.size() <= few_relations || known.is_learned() || known.is_classic()) return;
  const auto named = static_cast<Concept>(slots.front().named);
  std::vector<Scored> alike = predict::LikenessFinder(known.graph).analogues_of(named);
  if (alike.size() < consulted_analogues) return;
  std::vector<Concept> analogues(consulted_analogues);
  std::ranges::transform(std::span(alike).first(consulted_analogues), analogues.begin(),
                         &Scored::item);
  const std::vector<Slot> usual = predict::likely_slots(known, named, analogues);
  const auto is_unusual = [&](const OpenSlot& open) {
    return !std::ranges::binary_search(usual, open.slot);
  };
  if (std::ranges::all_of(slots, is_unusual)) return;
  if (const auto skipped = static_cast<Index>(std::erase_if(slots, is_unusual)); skipped > 0)
    session.warnings.push_back(fmt::format(
        "skipped {} that neither '{}' nor any concept like it has; name one to ask about it",
        counted(skipped, "relation"), session.label(slots.front().named)));
}

/// Of a symmetric pair that was found from both its ends, keeps the higher score.
void drop_mirrors(const model::StoredModel& model, std::vector<Predicted>& found) {
  std::ranges::stable_sort(found, std::greater(), &Predicted::score);
  std::set<std::tuple<Item, int, Item>> pairs;
  std::vector<Predicted> kept;
  std::ranges::copy_if(found, std::back_inserter(kept), [&](const Predicted& each) {
    return !model.recipe.is_symmetric(model.relations[each.relation]) ||
           pairs
               .emplace(std::min(each.start, each.end), each.relation,
                        std::max(each.start, each.end))
               .second;
  });
  found = std::move(kept);
}

std::vector<Predicted> predict_assertions(Session& session, const Pattern& pattern,
                                          const PredictOptions& options) {
  const predict::Predictor& predictor = *session.predictor;
  if (options.only_new) session.model.require_cells("--new, which must know the assertions,");
  const Item start = concept_in(session, pattern[0]);
  const Item end = concept_in(session, pattern[2]);
  const bool any_relation =
      is_open(pattern[1], session.lexicon.find_relation(pattern[1]) >= 0 && !pattern[1].empty());
  const int first = any_relation ? 0 : session.lexicon.require_relation(pattern[1]);
  const int stop = any_relation ? static_cast<int>(session.model.relations.size()) : first + 1;
  const bool from_end = start == no_item && end != no_item;
  for (const Item item : {start, end}) {
    if (item != no_item) check_named(session, item, options.basis);
  }
  std::vector<OpenSlot> open_slots;
  std::vector<Predicted> found;
  for (int relation = first; relation < stop; ++relation) {
    const Slot slot = model::feature_slot(relation, from_end ? Side::start : Side::end);
    if (start != no_item && end != no_item) {
      const Triple triple = triple_of(start, slot, end);
      const float score = predictor
                              .assess(wording_of(session, {session.label(start), start}, relation,
                                                 {session.label(end), end}),
                                      options.basis)
                              .score;
      const Predicted whole = predicted(predictor.known, triple, score, {});
      if (!std::isnan(score) && (!options.only_new || whole.finding == Finding::unknown))
        found.push_back(whole);
      if (std::isnan(score) && !any_relation)
        fail(
            "the model has a column for neither feature of this assertion, so it has no score; "
            "build without --classic to get an estimate");
      continue;
    }
    for (const Item named :
         start == end ? busiest(session.features, slot) : std::vector{from_end ? end : start})
      open_slots.push_back({named, slot});
  }
  if (any_relation && (start == no_item) != (end == no_item)) keep_usual(session, open_slots);
  for (std::size_t done = 0; done < open_slots.size(); done += predict::questions_together) {
    check_in();
    const std::size_t count = std::min(predict::questions_together, open_slots.size() - done);
    fill_slots(session, std::span(open_slots).subspan(done, count), options, found);
  }
  if (start != no_item || end != no_item) return found;
  drop_mirrors(session.model, found);
  session.warnings.push_back(
      fmt::format("with both ends open, this is a sample: it starts from the {} concepts that "
                  "take each relation most often. `blendspace complete` covers the whole base",
                  busiest_concepts));
  return found;
}

}  // namespace

std::vector<Predicted> predict(Session& session, const Pattern& pattern,
                               const PredictOptions& asked) {
  PredictOptions options = asked;
  options.basis = session.predictor.usable(asked.basis);
  std::vector<Predicted> found = session.model.relations.empty()
                                     ? predict_cells(session, pattern, options)
                                     : predict_assertions(session, pattern, options);
  std::ranges::stable_sort(found, std::greater(), &Predicted::score);
  found.resize(std::min(std::ssize(found), options.top));
  if (session.predictor.is_learned()) add_confidences(session, options.basis, found);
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
    const Vector vector = session.predictor.blend.feature_vector(named, slot);
    if (norm(vector) == 0)
      fail(
          "the model has no column for '{} {} {}'; choose another feature, or build without "
          "--classic",
          pattern[0], pattern[1], pattern[2]);
    add_scaled(weight, vector, sum);
  }
  const VectorTable& table = session.space.require_table(
      Kind::concept_label, result_source(session, options.source, given.at(0).first));
  Vector scores = table.products(sum);
  const std::span<const float> norms = table.norms();
  for (std::size_t c = 0; c < scores.size(); ++c)
    scores[c] =
        norms[c] > 0 && session.may_answer(table.items()[c]) ? scores[c] * norms[c] : no_score;
  for (const auto& [named, slot] : given) {
    if (!options.only_new) break;
    for (const Slot said : {slot, session.graph->codes.denial_of_slot(slot)}) {
      for (const Concept known : session.graph->run(named, said).ends) {
        if (const Index c = table.place_of(known); c >= 0) scores[c] = no_score;
      }
    }
  }
  return table.best(scores, options.top);
}

}  // namespace blendspace::query
