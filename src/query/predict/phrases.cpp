#include "query/predict/phrases.hpp"

#include "core/strings.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <string_view>
#include <vector>

namespace blendspace::query {
namespace {

/// The concepts that `find` gives for the runs of a phrase's words, each weighted by its length.
template <class Find>
std::vector<Scored> parts_of(std::string_view phrase, Find find) {
  constexpr std::size_t most_words = 8;
  static const std::vector<std::string> stopwords = text::default_stopwords("english");
  std::vector<Scored> found;
  const std::vector<std::string_view> words = words_of(phrase);
  for (std::size_t first = 0; first < words.size() && words.size() <= most_words; ++first) {
    for (std::size_t last = first; last < words.size() && last - first + 1 < words.size(); ++last) {
      if (first == last && std::ranges::count(stopwords, words[first]) > 0) continue;
      const Item part = find(std::string_view(words[first].begin(), words[last].end()));
      if (part != no_item) found.push_back({part, static_cast<double>(last - first + 1)});
    }
  }
  return found;
}

/// The phrase and the concepts within it, with weights that add up to 1.
std::vector<Scored> stand_ins(const Session& session, std::string_view phrase) {
  const Item whole = session.lexicon.find(phrase);
  std::vector<Scored> found;
  if (!session.model.recipe.classic)
    found = parts_of(phrase, [&](std::string_view part) { return session.lexicon.find(part); });
  double total = 0;
  for (const Scored& part : found) total += part.score;
  // The more is known of the phrase itself, the less its words count.
  const double known =
      whole == no_item ? 0 : static_cast<double>(session.graph.edges(whole).size());
  const double own = found.empty() ? 1 : known / (known + 4);
  for (Scored& part : found) part.score *= (1 - own) / total;
  if (whole != no_item) found.push_back({whole, own});
  return found;
}

}  // namespace

learned::Wording wording_of(const Lexicon& lexicon, Phrase start, int relation, Phrase end) {
  const auto stand_ins_of = [&](const Phrase& phrase) -> std::vector<learned::StandIn> {
    if (phrase.whole != no_item) return {{static_cast<learned::Concept>(phrase.whole), 1}};
    std::vector<learned::StandIn> found;
    for (const auto& [part, weight] :
         parts_of(phrase.text, [&](std::string_view words) { return lexicon.find_quickly(words); }))
      found.push_back({static_cast<learned::Concept>(part), static_cast<float>(weight)});
    return found;
  };
  if (relation < 0) return {};
  return {stand_ins_of(start), static_cast<learned::Relation>(relation), stand_ins_of(end),
          (start.whole == no_item ? 1 : 0) + (end.whole == no_item ? 1 : 0)};
}

double confidence_in(const Session& session, std::string_view start, int relation,
                     std::string_view end, Basis basis) {
  const Lexicon& lexicon = session.lexicon;
  const learned::Predictor& predictor = session.learned.predictor();
  return predictor.judgement().confidence(
      predictor.assess(
          wording_of(lexicon, {start, lexicon.find(start)}, relation, {end, lexicon.find(end)}),
          basis),
      basis);
}

float score_written(const Session& session, std::string_view start, int relation,
                    std::string_view end, Basis basis) {
  if (relation < 0) return no_score;
  const std::vector<Scored> starts = stand_ins(session, start);
  const std::vector<Scored> ends = stand_ins(session, end);
  if (starts.empty() || ends.empty()) return no_score;
  const auto score = [&](const Scored& a, const Scored& b) {
    return session.predictor.score(a.item, model::feature_slot(relation, model::Side::end), b.item,
                                   basis);
  };
  if (starts.size() == 1 && ends.size() == 1) return score(starts[0], ends[0]);
  // A soft maximum: one reading that fits is enough.
  constexpr double sharpness = 4;
  double sum = 0;
  for (const Scored& a : starts) {
    for (const Scored& b : ends) sum += a.score * b.score * std::exp(sharpness * score(a, b));
  }
  return static_cast<float>(std::log(sum) / sharpness);
}

}  // namespace blendspace::query
