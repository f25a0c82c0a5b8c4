#include "query/phrases.hpp"

#include "core/strings.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <string_view>
#include <vector>

namespace blendspace::query {
namespace {

/// The phrase and the concepts within it, with weights that add up to 1.
std::vector<Scored> stand_ins(const Session& session, std::string_view phrase) {
  constexpr std::size_t most_words = 8;
  static const std::vector<std::string> stopwords = text::default_stopwords("english");
  std::vector<Scored> found;
  const Item whole = session.lexicon.find(phrase);
  const std::vector<std::string_view> words = words_of(phrase);
  double total = 0;
  for (std::size_t first = 0;
       first < words.size() && words.size() <= most_words && !session.model.recipe.classic;
       ++first) {
    for (std::size_t last = first; last < words.size() && last - first + 1 < words.size(); ++last) {
      if (first == last && std::ranges::count(stopwords, words[first]) > 0) continue;
      const Item part = session.lexicon.find({words[first].begin(), words[last].end()});
      if (part != no_item)
        total += found.emplace_back(Scored{part, static_cast<double>(last - first + 1)}).score;
    }
  }
  // The more is known of the phrase itself, the less its words count.
  const double known =
      whole == no_item ? 0 : static_cast<double>(session.graph.edges(whole).size());
  const double own = found.empty() ? 1 : known / (known + 4);
  for (Scored& part : found) part.score *= (1 - own) / total;
  if (whole != no_item) found.push_back({whole, own});
  return found;
}

}  // namespace

float score_written(const Session& session, std::string_view start, int relation,
                    std::string_view end) {
  const std::vector<Scored> starts = stand_ins(session, start);
  const std::vector<Scored> ends = stand_ins(session, end);
  if (starts.empty() || ends.empty() || relation < 0) return no_score;
  const auto score = [&](const Scored& a, const Scored& b) {
    return session.predictor.score(a.item, model::feature_slot(relation, model::Side::end), b.item);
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
