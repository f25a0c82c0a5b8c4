#include "evaluate/knowledge.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "core/error.hpp"
#include "core/log.hpp"
#include "evaluate/remarks.hpp"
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

/// Whether a source asserts or denies it.
bool is_held(const Session& session, const Triple& triple) {
  return is_whole(triple) &&
         session.graph.weight(triple.start, model::feature_slot(triple.relation, model::Side::end),
                              triple.end) != 0;
}

struct ScoredTriples {
  /// Those that have a score, with their values.
  Judged judged;
  double count = 0;
  double held = 0;

  double unscored() const { return count - static_cast<double>(judged.size()); }
};

ScoredTriples scored_triples(const Session& session, const std::string& path) {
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
  const auto held = std::ranges::count_if(
      triples, [&](const Triple& triple) { return is_held(session, triple); });
  return {judged, static_cast<double>(triples.size()), static_cast<double>(held)};
}

/// How many of a word's translations are links of a bridge that the model was built with.
double linked_pairs(const model::Model& model, Item word, const std::vector<Item>& translations) {
  if (word == no_item) return 0;
  const model::Strings firsts(model.file, "/links/keys");
  const model::Strings seconds(model.file, "/links/labels");
  const std::string label = model.label(word);
  std::set<std::string> linked;
  for (Index i = bisect(0, firsts.size(), [&](Index at) { return firsts[at] < label; });
       i < firsts.size() && firsts[i] == label; ++i)
    linked.insert(seconds[i]);
  return static_cast<double>(std::ranges::count_if(translations, [&](Item item) {
    return item != no_item && linked.contains(model.label(item));
  }));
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

Figures similarity(Session& session, const std::string& path) {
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
          {"pairs", pairs},
          {"left_out",
           remark(session, pairs - static_cast<double>(judged.size()), pairs,
                  "pairs have a word that the model does not represent, and are left out")}};
}

Figures ratings(Session& session, const std::string& path) {
  const ScoredTriples rated = scored_triples(session, path);
  return {{"agreement", order_agreement(rated.judged)},
          {"coverage", static_cast<double>(rated.judged.size()) / rated.count},
          {"assertions", rated.count},
          {"left_out", remark(session, rated.unscored(), rated.count,
                              "assertions cannot be scored, and are left out")},
          {"overlap", remark_on_overlap(session, rated.held, rated.count, "assertions")}};
}

Figures labelled(Session& session, const std::string& path, const std::string& dev) {
  const ScoredTriples for_threshold = scored_triples(session, dev);
  remark(session, for_threshold.unscored(), for_threshold.count,
         "assertions of --dev cannot be scored, and have no say in the threshold");
  const double threshold = best_threshold(for_threshold.judged);
  const ScoredTriples test = scored_triples(session, path);
  std::error_code ignored;
  if (std::filesystem::equivalent(path, dev, ignored))
    session.warnings.emplace_back(
        "the threshold is chosen on the test itself, which flatters the result; give --dev a file "
        "of its own");
  const auto right = std::ranges::count_if(
      test.judged, [&](const auto& pair) { return (pair.first > threshold) == (pair.second > 0); });
  remark(session, test.unscored(), test.count, "assertions cannot be scored, and count as wrong");
  return {{"accuracy", static_cast<double>(right) / test.count},
          {"coverage", static_cast<double>(test.judged.size()) / test.count},
          {"threshold", threshold},
          {"assertions", test.count},
          {"left_out", 0},
          {"overlap", remark_on_overlap(session, test.held, test.count, "assertions")}};
}

Figures translations(Session& session, const std::string& path) {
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
  std::map<Item, std::vector<Item>> pairs;
  double pair_count = 0;
  query::Table candidates{session.model.rank()};
  input::for_each_row(
      path, {{"source from left word"}, {"target to right translation"}, {"weight", false, true}},
      [&](const input::Table& row) {
        const auto [place, is_new] = places.try_emplace(std::string(row.field(1)), places.size());
        answers[std::string(row.field(0))].push_back(place->second);
        pairs[session.lexicon.find(on_side(std::string(row.field(0)), from))].push_back(
            session.lexicon.find(on_side(place->first, to)));
        ++pair_count;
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

  Figures figures = tally.figures();
  const auto ranked = static_cast<double>(std::ranges::count(candidates.norms, 1.0F));
  figures.insert(figures.end(), {{"left_out", 0}, {"candidates", ranked}});
  remark(session, tally.queries - tally.answered, tally.queries,
         "words, or all their translations, are not represented, and count as misses");
  remark(session, static_cast<double>(candidates.size()) - ranked,
         static_cast<double>(candidates.size()),
         "translations are not represented, and so are no candidates");
  log::note(fmt::format("each word is ranked among the {} of this file, not among all concepts",
                        counted(std::llround(ranked), "translation")));
  if (session.model.file.has("/links")) {
    double linked = 0;
    for (const auto& [word, translations] : pairs)
      linked += linked_pairs(session.model, word, translations);
    figures.emplace_back("overlap", remark_on_overlap(session, linked, pair_count, "pairs"));
  }
  return figures;
}

Figures links(Session& session, const std::vector<Triple>& test, const std::vector<Triple>& known) {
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
  std::size_t candidates = 0;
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
    candidates = std::max(candidates, table.size());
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

  const auto rows = static_cast<double>(test.size());
  const auto held = std::ranges::count_if(
      test, [&](const Triple& triple) { return triple.value > 0 && is_held(session, triple); });
  remark(session, tally.queries - tally.answered, tally.queries,
         "questions, two for each triple, have a concept or relation that the model lacks, and "
         "count as misses");
  Figures figures = tally.figures();
  figures.insert(figures.end(),
                 {{"left_out", remark(session, rows - tally.queries / 2, rows,
                                      "triples have a weight of 0 or less, and are left out")},
                  {"overlap", remark_on_overlap(session, static_cast<double>(held),
                                                tally.queries / 2, "triples")},
                  {"candidates", static_cast<double>(candidates)}});
  return figures;
}

}  // namespace blendspace::evaluate
