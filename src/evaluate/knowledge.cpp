#include "evaluate/knowledge.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "core/error.hpp"
#include "core/log.hpp"
#include "ingest/shards.hpp"
#include "input/table.hpp"
#include "query/phrases.hpp"
#include "query/translation.hpp"

namespace blendspace::evaluate {
namespace {

using query::Item;
using query::no_item;
using query::Session;
using query::Vector;

class TripleSink : public ingest::Sink {
 public:
  explicit TripleSink(const Session& session) : session_(session) {}
  void assertion(std::string_view start, std::string_view relation, std::string_view end,
                 double weight, std::string_view /*language*/) override {
    triples.push_back({find(start), session_.lexicon.find_relation(relation), find(end), weight});
    if (scores_them)
      scores.push_back(query::score_written(session_, start, triples.back().relation, end));
  }
  void cell(std::string_view /*row*/, std::string_view /*column*/, double /*value*/) override {
    refuse();
  }
  void document(std::string_view /*id*/, std::string_view /*text*/,
                std::span<const std::string> /*categories*/) override {
    refuse();
  }

  bool scores_them = false;
  std::vector<Triple> triples;
  Vector scores;

 private:
  [[noreturn]] static void refuse() {
    throw input::BadLine("expected start, relation and end; give a file of triples");
  }
  Item find(std::string_view text) {
    const auto [known, is_new] = found_.try_emplace(std::string(text));
    return is_new ? known->second = session_.lexicon.find(text) : known->second;
  }

  const Session& session_;
  std::unordered_map<std::string, Item> found_;
};

bool is_whole(const Triple& triple) {
  return triple.start != no_item && triple.relation >= 0 && triple.end != no_item;
}

/// The triples that have a score, with their values; and how many there were in all.
std::pair<Judged, double> scored_triples(const Session& session, const std::string& path) {
  TripleSink sink(session);
  sink.scores_them = true;
  ingest::read_alone({.paths = {path}}, sink);
  const std::vector<Triple>& triples = sink.triples;
  Judged judged;
  for (std::size_t i = 0; i < triples.size(); ++i) {
    if (!std::isnan(sink.scores[i])) judged.emplace_back(sink.scores[i], triples[i].value);
  }
  if (judged.empty())
    fail("the model can score no assertion of {}; check that it spells labels as the sources do",
         path);
  if (std::ranges::count(triples, triples.front().value, &Triple::value) == std::ssize(triples))
    fail("all assertions in {} have the same value; a fourth column must rate them", path);
  return {judged, static_cast<double>(triples.size())};
}

Vector direction_of(const Session& session, std::string_view word) {
  const Item item = session.lexicon.find(word);
  const Vector direction = item != no_item ? query::unit(session.space.vector(item)) : Vector();
  return query::norm(direction) > 0 ? direction : Vector();
}

}  // namespace

std::vector<Triple> read_triples(const Session& session, const std::string& path) {
  TripleSink sink(session);
  ingest::read_alone({.paths = {path}}, sink);
  if (sink.triples.empty()) fail("{} has no triples; check the path", path);
  return std::move(sink.triples);
}

Figures similarity(const Session& session, const std::string& path) {
  const input::Schema schema{
      {"word1 first a left"},
      {"word2 second b right"},
      {"rating score similarity sim value simlex999 human(mean)", true, true}};
  Judged judged;
  double pairs = 0;
  input::for_each_row(path, schema, [&](const input::Table& row) {
    const Vector a = direction_of(session, row.field(0));
    const Vector b = direction_of(session, row.field(1));
    if (row.field(2).empty()) throw input::BadLine("the rating is missing; add it");
    const double rating = row.number(2);
    if (!a.empty() && !b.empty()) judged.emplace_back(query::dot(a, b), rating);
    ++pairs;
  });
  if (judged.size() < 2)
    fail(
        "the model covers {} of the {} pairs in {}, too few to correlate; check that it spells "
        "words as the sources do",
        judged.size(), pairs, path);
  return {{"spearman", spearman(judged)},
          {"coverage", static_cast<double>(judged.size()) / pairs},
          {"pairs", pairs}};
}

Figures ratings(const Session& session, const std::string& path) {
  const auto [judged, count] = scored_triples(session, path);
  return {{"agreement", order_agreement(judged)},
          {"coverage", static_cast<double>(judged.size()) / count},
          {"assertions", count}};
}

Figures labelled(const Session& session, const std::string& path, const std::string& dev) {
  const double threshold = best_threshold(scored_triples(session, dev).first);
  const auto [judged, count] = scored_triples(session, path);
  const auto right = std::ranges::count_if(
      judged, [&](const auto& pair) { return (pair.first > threshold) == (pair.second > 0); });
  return {{"accuracy", static_cast<double>(right) / count},
          {"coverage", static_cast<double>(judged.size()) / count},
          {"threshold", threshold},
          {"assertions", count}};
}

Figures translations(const Session& session, const std::string& path) {
  const recipe::Recipe& recipe = session.model.recipe;
  const int from = recipe.bridges.empty() ? query::any_source
                                          : session.lexicon.source_named(recipe.bridges[0].from);
  const int to = recipe.bridges.empty() ? query::any_source
                                        : session.lexicon.source_named(recipe.bridges[0].to);
  // A word must not be found on the wrong side, where it may be spelt alike.
  const auto on_side = [&](const std::string& word, int source) {
    const bool is_qualified = source == query::any_source || session.lexicon.exact(word) != no_item;
    return is_qualified ? word : recipe.sources[source].name + ":" + word;
  };
  std::map<std::string, std::vector<std::size_t>> answers;
  std::map<std::string, std::size_t> places;
  std::multimap<Item, std::size_t> places_of_items;
  query::Table candidates{session.model.rank()};
  input::for_each_row(
      path, {{"source from left word"}, {"target to right translation"}, {"weight", false, true}},
      [&](const input::Table& row) {
        const auto [place, is_new] = places.try_emplace(std::string(row.field(1)), places.size());
        answers[std::string(row.field(0))].push_back(place->second);
        if (!is_new) return;
        Vector direction = direction_of(session, on_side(place->first, to));
        places_of_items.emplace(session.lexicon.find(on_side(place->first, to)), place->second);
        candidates.items.push_back(std::ssize(candidates.items));
        candidates.norms.push_back(direction.empty() ? 0 : 1);
        direction.resize(candidates.width);
        candidates.units.insert(candidates.units.end(), direction.begin(), direction.end());
      });
  if (answers.empty()) fail("{} has no pairs; check the path", path);
  RankTally tally;
  for (const auto& [word, right] : answers) {
    const Vector direction = direction_of(session, on_side(word, from));
    Vector scores = direction.empty() ? Vector(candidates.size()) : candidates.products(direction);
    for (const auto& [item, gain] :
         direction.empty()
             ? std::vector<query::Scored>()
             : query::linked_neighbours(session.model, session.lexicon.find(on_side(word, from)))) {
      for (auto [at, end] = places_of_items.equal_range(item); at != end; ++at)
        scores[at->second] += static_cast<float>(gain);
    }
    for (std::size_t c = 0; c < scores.size(); ++c) {
      if (direction.empty() || candidates.norms[c] == 0) scores[c] = query::no_score;
    }
    float best = query::no_score;
    for (const std::size_t c : right)
      best = std::fmax(best, std::exchange(scores[c], query::no_score));
    std::isnan(best) ? tally.miss() : tally.add(tie_aware_rank(scores, best));
  }
  return tally.figures();
}

Figures links(const Session& session, const std::vector<Triple>& test,
              const std::vector<Triple>& known) {
  struct Question {
    std::vector<Item> targets;
    std::vector<Item> right;
  };
  std::map<std::pair<model::Slot, Item>, Question> questions;
  RankTally tally;
  for (const std::vector<Triple>* triples : {&test, &known}) {
    for (const Triple& triple : *triples) {
      for (const model::Side open : {model::Side::start, model::Side::end}) {
        if (triple.value <= 0) continue;
        if (!is_whole(triple)) {
          if (triples == &test) tally.miss();
          continue;
        }
        const auto [named, target] = open == model::Side::end ? std::pair(triple.start, triple.end)
                                                              : std::pair(triple.end, triple.start);
        Question& question = questions[{model::feature_slot(triple.relation, open), named}];
        question.right.push_back(target);
        if (triples == &test) question.targets.push_back(target);
      }
    }
  }
  Progress progress("ranking");
  model::Slot last = 0;
  for (const auto& [key, question] : questions) {
    const auto [slot, named] = key;
    if (question.targets.empty()) continue;
    if (slot / 2 != last / 2) {
      session.predictor.forget(last);
      session.predictor.forget(last ^ 1U);
    }
    last = slot;
    const query::Table& table =
        session.space.table(model::Kind::concept_label, session.model.own_source(named));
    const Vector scores = session.predictor.scores(named, slot, table);
    Vector rivals = scores;
    const auto drop = [&](Item item) {
      if (const Index c = table.place_of(item); c >= 0) rivals[c] = query::no_score;
    };
    for (const Item item : question.right) drop(item);
    for (const query::Edge& edge : session.graph.edges(named, slot)) {
      if (edge.weight > 0) drop(edge.other);
    }
    for (const Item target : question.targets) {
      const Index c = table.place_of(target);
      c < 0 || std::isnan(scores[c]) ? tally.miss() : tally.add(tie_aware_rank(rivals, scores[c]));
    }
    progress.update(tally.queries, 2 * static_cast<double>(test.size()));
  }
  if (tally.queries == 0) fail("the file has no true triples to rank; check its fourth column");
  return tally.figures();
}

}  // namespace blendspace::evaluate
