#include "evaluate/knowledge.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>
#include <string_view>
#include <utility>

#include "core/error.hpp"
#include "core/log.hpp"
#include "evaluate/remarks.hpp"
#include "input/table.hpp"
#include "model/schema.hpp"
#include "query/predict/predict.hpp"
#include "query/space/closeness.hpp"

namespace blendspace::evaluate {
namespace {

using query::Item;
using query::no_item;
using query::Session;
using query::Vector;

struct ScoredTriples {
  /// Those that have a score, or from a learned model a confidence, with their marks, which are
  /// above 0 for the true ones.
  Judged judged;
  double count = 0;
  double held = 0;

  double unscored() const { return count - static_cast<double>(judged.size()); }
};

ScoredTriples scored_triples(Session& session, const std::string& path, query::Basis basis) {
  const JudgedFile file = read_judged(path);
  const std::vector<WrittenTriple>& written = file.marked;
  remark(session, static_cast<double>(file.unmarked),
         static_cast<double>(file.unmarked + std::ssize(written)),
         fmt::format("rows of {} have no mark, and are left out", path));
  // On a scale such as 1 to 5, it is the middle that parts false from true.
  const auto [least, most] = std::ranges::minmax(written, {}, &WrittenTriple::value);
  if (least.value == most.value)
    fail("all marks in {} have the same value; give true assertions too, marked 1", path);
  const double middle = least.value > 0 ? (least.value + most.value) / 2 : 0;
  const std::vector<FoundTriple> triples = look_up(session, written);
  ScoredTriples scored{.count = static_cast<double>(triples.size())};
  Progress progress("scoring");
  for (std::size_t i = 0; i < triples.size(); ++i) {
    const auto& [start, relation, end, value] = written[i];
    const double score = query::rate_written(session, start, triples[i].relation, end, basis);
    if (!std::isnan(score)) scored.judged.emplace_back(score, value - middle);
    if (is_held(session, triples[i])) ++scored.held;
    progress.update(static_cast<double>(i), scored.count);
  }
  if (scored.judged.empty())
    fail("the model can score no assertion of {}; check that it spells labels as the sources do",
         path);
  return scored;
}

double accuracy(const ScoredTriples& test, double threshold) {
  const auto right = std::ranges::count_if(
      test.judged, [&](const auto& pair) { return (pair.first > threshold) == (pair.second > 0); });
  return static_cast<double>(right) / test.count;
}

double threshold_on(Session& session, const std::string& dev, const std::string& test,
                    query::Basis basis) {
  const ScoredTriples scored = scored_triples(session, dev, basis);
  remark(session, scored.unscored(), scored.count,
         "assertions of --dev cannot be scored, and have no say in the threshold");
  std::error_code ignored;
  if (std::filesystem::equivalent(test, dev, ignored))
    session.warnings.emplace_back(
        "the threshold is chosen on the test itself, which flatters the result; give --dev a file "
        "of its own");
  return best_threshold(scored.judged);
}

/// How many of a word's translations are links of a bridge that the model was built with.
double linked_pairs(const graph::Links& links, Item word, const std::vector<Item>& translations) {
  return static_cast<double>(std::ranges::count_if(translations, [&](Item item) {
    return std::ranges::count(links.of(word), item, &graph::Links::Link::to) > 0;
  }));
}

Vector direction_of(const Session& session, std::string_view word) {
  const Item item = session.lexicon.find(word);
  const Vector direction = item != no_item ? query::unit(session.space.vector(item)) : Vector();
  return query::norm(direction) > 0 ? direction : Vector();
}

}  // namespace

Figures similarity(Session& session, const std::string& path, const std::string& ranking) {
  const bool is_best =
      closeness_named(session.model, session.neighbourhoods, ranking) == query::Closeness::best;
  const auto score = [&](Item a, Item b, double cosine) {
    const bool lie_beside = session.model.own_source(a) == session.model.own_source(b);
    return is_best && lie_beside ? mutual_closeness(session.neighbourhoods, a, b, cosine) : cosine;
  };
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
    if (!a.empty() && !b.empty())
      judged.emplace_back(score(session.lexicon.find(row.field(0)),
                                session.lexicon.find(row.field(1)), query::dot(a, b)),
                          rating);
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

Figures ratings(Session& session, const std::string& path, query::Basis basis) {
  const ScoredTriples rated = scored_triples(session, path, basis);
  return {{"agreement", order_agreement(rated.judged)},
          {"coverage", static_cast<double>(rated.judged.size()) / rated.count},
          {"assertions", rated.count},
          {"left_out", remark(session, rated.unscored(), rated.count,
                              "assertions cannot be scored, and are left out")},
          {"overlap", remark_on_overlap(session, rated.held, rated.count, "assertions")}};
}

Figures labelled(Session& session, const std::string& path, const std::string& dev,
                 query::Basis basis) {
  const bool is_learned = session.predictor.is_learned();
  if (dev.empty() && !is_learned)
    fail<UsageError>("--labelled needs --dev FILE too, or a model from `blendspace learn`");
  constexpr double half = 0.5;
  const double threshold = dev.empty() ? half : threshold_on(session, dev, path, basis);
  const ScoredTriples test = scored_triples(session, path, basis);
  remark(session, test.unscored(), test.count, "assertions cannot be scored, and count as wrong");
  Figures figures{{"accuracy", accuracy(test, threshold)},
                  {"coverage", static_cast<double>(test.judged.size()) / test.count},
                  {"threshold", threshold},
                  {"assertions", test.count},
                  {"left_out", 0},
                  {"overlap", remark_on_overlap(session, test.held, test.count, "assertions")}};
  if (!is_learned) return figures;
  figures.insert(figures.end(), {{"accuracy_at_half", accuracy(test, half)},
                                 {"calibration_error", calibration_error(test.judged)}});
  return figures;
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
  query::HeldTable candidates(session.model.rank());
  const std::string marks = fmt::format("weight {}", input::mark_headings);
  input::for_each_row(
      path, {{"source from left word"}, {"target to right translation"}, {marks, false, true}},
      [&](const input::Table& row) {
        // A pair that is marked as no match is no right answer.
        if (row.mark(2).value_or(1) <= 0) return;
        const auto [place, is_new] = places.try_emplace(std::string(row.field(1)), places.size());
        answers[std::string(row.field(0))].push_back(place->second);
        pairs[session.lexicon.find(on_side(std::string(row.field(0)), from))].push_back(
            session.lexicon.find(on_side(place->first, to)));
        ++pair_count;
        if (!is_new) return;
        Vector direction = direction_of(session, on_side(place->first, to));
        places_of_items.emplace(session.lexicon.find(on_side(place->first, to)), place->second);
        direction.resize(session.model.rank());
        candidates.add(static_cast<Item>(candidates.size()), direction);
      });
  if (answers.empty()) fail("{} has no pairs; check the path", path);
  std::vector<double> ranks;
  for (const auto& [word, right] : answers) {
    const Vector direction = direction_of(session, on_side(word, from));
    Vector scores = direction.empty() ? Vector(candidates.size()) : candidates.products(direction);
    for (const auto& [item, gain] :
         direction.empty()
             ? std::vector<Scored>()
             : query::linked_neighbours(session.model, session.lexicon.find(on_side(word, from)))) {
      for (auto [at, end] = places_of_items.equal_range(item); at != end; ++at)
        scores[at->second] += static_cast<float>(gain);
    }
    for (std::size_t c = 0; c < scores.size(); ++c) {
      if (direction.empty() || candidates.norms()[c] == 0) scores[c] = query::no_score;
    }
    float best = query::no_score;
    for (const std::size_t c : right)
      best = std::fmax(best, std::exchange(scores[c], query::no_score));
    if (!std::isnan(best)) ranks.push_back(tie_aware_rank(scores, best));
  }

  const auto queries = static_cast<double>(answers.size());
  const auto answered = static_cast<double>(ranks.size());
  Figures figures;
  for (const RankMeasure& measure : rank_measures) {
    double sum = 0;
    for (const double rank : ranks) sum += measure.of(rank);
    figures.emplace_back(measure.name, sum / queries);
  }
  figures.insert(figures.end(), {{"coverage", answered / queries}, {"queries", queries}});
  const auto ranked = static_cast<double>(
      std::ranges::count_if(candidates.norms(), [](float norm) { return norm > 0; }));
  figures.insert(figures.end(), {{"left_out", 0}, {"candidates", ranked}});
  remark(session, queries - answered, queries,
         "words, or all their translations, are not represented, and count as misses");
  remark(session, static_cast<double>(candidates.size()) - ranked,
         static_cast<double>(candidates.size()),
         "translations are not represented, and so are no candidates");
  log::note(fmt::format("each word is ranked among the {} of this file, not among all concepts",
                        counted(std::llround(ranked), "translation")));
  if (session.links.exist()) {
    double linked = 0;
    for (const auto& [word, translations] : pairs)
      linked += linked_pairs(session.links, word, translations);
    figures.emplace_back("overlap", remark_on_overlap(session, linked, pair_count, "pairs"));
  }
  return figures;
}

}  // namespace blendspace::evaluate
