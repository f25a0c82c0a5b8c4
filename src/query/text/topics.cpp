#include "query/text/topics.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/log.hpp"
#include "core/strings.hpp"

namespace blendspace::query {
namespace {

/// A phrase is no part of a topic that has less of it than this.
constexpr double least_phrase_share = 0.2;
/// A phrase gives way to a longer one that has this share of its occurrences.
constexpr double absorbed_share = 0.6;

/// How specific a word is to a topic: the squared logarithm of how much likelier it is there than
/// in the whole corpus. `tests/bench/fit_text.py topics` compares powers.
double specificity(double probability, double overall) {
  const double logarithm =
      probability > overall && overall > 0 ? std::log(probability / overall) : 0;
  // A trace keeps the order of probabilities where nothing stands out, as with a single topic.
  constexpr double trace = 1e-9;
  return logarithm * logarithm + trace;
}

double overall_probability(const model::StoredModel& model, const float* probabilities) {
  return std::inner_product(model.values.begin(), model.values.end(), probabilities, 0.0);
}

/// That of the least specific word, so that "officials said" goes the way of "said".
double least_specificity(const model::StoredModel& model, const std::vector<Item>& words,
                         Index topic) {
  double least = std::numeric_limits<double>::max();
  for (const Item word : words) {
    const float* probabilities = model.rows.factors.row(word);
    least = std::min(least,
                     specificity(probabilities[topic], overall_probability(model, probabilities)));
  }
  return least;
}

/// Each topic's share of some words that all come from one topic; empty if none has them.
std::vector<double> topic_shares(const model::StoredModel& model, const std::vector<Item>& words) {
  std::vector<double> shares = model.values;
  for (const Item word : words) {
    const float* probabilities = model.rows.factors.row(word);
    for (std::size_t t = 0; t < shares.size(); ++t) shares[t] *= probabilities[t];
  }
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  if (total == 0) return {};
  for (double& share : shares) share /= total;
  return shares;
}

struct Collocation {
  std::string stems;
  std::string words;
  double count;
  std::vector<Item> rows;

  bool contains(const Collocation& other) const {
    return (" " + stems + " ").find(" " + other.stems + " ") != std::string::npos;
  }
};

/// Those whose words have all outlived pruning.
std::vector<Collocation> stored_phrases(const Session& session) {
  const model::File& file = session.model.file;
  if (!file.has(model::schema::phrases)) return {};
  const model::schema::Pairs paths(model::schema::phrases);
  const model::Strings keys(file, paths.keys);
  const model::Strings values(file, paths.labels);
  std::vector<Collocation> phrases;
  for (Index i = 0; i < keys.size(); ++i) {
    check_in();
    const std::size_t tab = values[i].find('\t');
    Collocation phrase{std::string(keys[i]), std::string(values[i].substr(tab + 1)),
                       parse_number(values[i].substr(0, tab)).value_or(0)};
    for (const std::string& stem : split(phrase.stems, ' '))
      phrase.rows.push_back(session.corpus.term_of_stem(stem));
    if (std::ranges::all_of(phrase.rows,
                            [&](Item row) { return row != no_item && session.model.is_row(row); }))
      phrases.push_back(std::move(phrase));
  }
  return phrases;
}

/// Of two phrases of which one holds the other, one is enough.
std::vector<const Collocation*> without_overlaps(const std::vector<const Collocation*>& ranked) {
  std::vector<const Collocation*> kept;
  for (const Collocation* phrase : ranked) {
    const auto absorbs = [&](const Collocation* other) {
      return other != phrase && other->contains(*phrase) &&
             other->count >= absorbed_share * phrase->count;
    };
    const auto overlaps = [&](const Collocation* other) {
      return other->contains(*phrase) || phrase->contains(*other);
    };
    if (std::ranges::none_of(ranked, absorbs) && std::ranges::none_of(kept, overlaps))
      kept.push_back(phrase);
  }
  return kept;
}

}  // namespace

WordOrder word_order_named(const model::StoredModel& model, std::string_view name) {
  if (name.empty()) return model.recipe.classic ? WordOrder::probability : WordOrder::relevance;
  return static_cast<WordOrder>(
      recipe::detail::parse_choice("ranking", name, "probability|relevance"));
}

std::vector<std::vector<Scored>> topic_words(const Session& session, Index count, Index top,
                                             WordOrder order) {
  const model::StoredModel& model = session.model;
  std::vector<Best> best(count, Best(top));
  Space::Reader reader(session.space);
  for (const Item word : session.space.table(model::Kind::concept_label).items()) {
    check_in();
    const std::span<const float> probabilities = reader.factor(word);
    const double overall = overall_probability(model, probabilities.data());
    for (Index t = 0; t < count; ++t) {
      const double probability = probabilities[t];
      if (probability > 0)
        best[t].offer(word, order == WordOrder::relevance
                                ? probability * specificity(probability, overall)
                                : probability);
    }
  }
  std::vector<std::vector<Scored>> all;
  for (Index t = 0; t < count; ++t) {
    for (Scored& each : all.emplace_back(best[t].take())) each.score = model.factor(each.item)[t];
  }
  return all;
}

std::vector<std::vector<Match>> topic_phrases(const Session& session, Index count, Index top) {
  constexpr Index candidates_for_each = 4;
  const std::vector<Collocation> phrases = stored_phrases(session);
  std::vector<Best> best(count, Best(std::min(top, std::ssize(phrases) + 1) * candidates_for_each));
  for (Index p = 0; p < std::ssize(phrases); ++p) {
    const std::vector<double> shares = topic_shares(session.model, phrases[p].rows);
    for (Index t = 0; t < std::min(count, std::ssize(shares)); ++t) {
      if (shares[t] >= least_phrase_share)
        best[t].offer(
            p, phrases[p].count * shares[t] * least_specificity(session.model, phrases[p].rows, t));
    }
  }
  std::vector<std::vector<Match>> all(count);
  for (Index t = 0; t < count; ++t) {
    std::vector<const Collocation*> ranked;
    for (const Scored& each : best[t].take()) ranked.push_back(&phrases[each.item]);
    for (const Collocation* phrase : without_overlaps(ranked)) {
      if (std::ssize(all[t]) < top)
        all[t].push_back(
            {phrase->words, phrase->count * topic_shares(session.model, phrase->rows)[t]});
    }
  }
  return all;
}

}  // namespace blendspace::query
