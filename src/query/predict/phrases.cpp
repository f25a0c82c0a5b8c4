#include "query/predict/predict.hpp"

#include "core/strings.hpp"

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace blendspace::query {
namespace {

/// The concepts that the runs of a phrase's words name, each with its number of words.
std::vector<Scored> parts_of(const Lexicon& lexicon, std::string_view phrase) {
  constexpr std::size_t most_words = 8;
  static const std::vector<std::string> stopwords = text::default_stopwords("english");
  std::vector<Scored> found;
  const std::vector<std::string_view> words = words_of(phrase);
  for (std::size_t first = 0; first < words.size() && words.size() <= most_words; ++first) {
    for (std::size_t last = first; last < words.size() && last - first + 1 < words.size(); ++last) {
      if (first == last && std::ranges::count(stopwords, words[first]) > 0) continue;
      const Item part =
          lexicon.find_quickly(std::string_view(words[first].begin(), words[last].end()));
      if (part != no_item) found.push_back({part, static_cast<double>(last - first + 1)});
    }
  }
  return found;
}

std::vector<predict::StandIn> stand_ins_of(const Session& session, Phrase phrase,
                                           Borrowing borrowing) {
  std::vector<predict::StandIn> found;
  float total = 0;
  if (borrowing == Borrowing::always ||
      (borrowing == Borrowing::where_lacking && phrase.whole == no_item)) {
    for (const auto& [part, length] : parts_of(session.lexicon, phrase.text)) {
      found.push_back({static_cast<Concept>(part), static_cast<float>(length)});
      total += found.back().share;
    }
  }
  if (phrase.whole == no_item) return found;
  // The more is known of the phrase itself, the less its words count: as much as this many edges.
  constexpr float words_as_edges = 4;
  const auto whole = static_cast<Concept>(phrase.whole);
  found.push_back({whole, found.empty()
                              ? 1
                              : total * static_cast<float>(session.known_graph().degree(whole)) /
                                    words_as_edges});
  return found;
}

}  // namespace

predict::Wording wording_of(const Session& session, Phrase start, int relation, Phrase end,
                            std::optional<Borrowing> borrowing) {
  if (relation < 0) return {};
  const Borrowing how = borrowing.value_or(session.predictor.is_learned() ? Borrowing::where_lacking
                                           : session.model.recipe.classic ? Borrowing::never
                                                                          : Borrowing::always);
  return {stand_ins_of(session, start, how), static_cast<Relation>(relation),
          stand_ins_of(session, end, how),
          (start.whole == no_item ? 1 : 0) + (end.whole == no_item ? 1 : 0)};
}

double rate_written(const Session& session, std::string_view start, int relation,
                    std::string_view end, Basis basis) {
  const Lexicon& lexicon = session.lexicon;
  const predict::Verdict verdict = session.predictor->assess(
      wording_of(session, {start, lexicon.find(start)}, relation, {end, lexicon.find(end)}),
      session.predictor.usable(basis));
  return session.predictor.is_learned() ? session.predictor->rankers.confidence(verdict, basis)
                                        : verdict.score;
}

}  // namespace blendspace::query
