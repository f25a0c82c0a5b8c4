#include <algorithm>

#include "core/best.hpp"
#include "query/spellings.hpp"
#include "text/labels.hpp"

namespace blendspace::query {
namespace {

/// Words with one stem begin alike, up to the few letters that a stemmer rewrites.
std::string_view shared_start(const text::Analyser::Term& term) {
  constexpr std::ptrdiff_t rewritten = 2;
  const std::ptrdiff_t shared = std::ranges::mismatch(term.word, term.stem).in1 - term.word.begin();
  return std::string_view(term.word).substr(0, std::max(rewritten, shared - rewritten));
}

}  // namespace

text::Analyser Stems::make_analyser() const {
  const std::string language = text::language_name(model_.recipe.sources.front().reading.stem);
  // A negation changes what a phrase means.
  std::vector<std::string> stopwords = text::default_stopwords(language);
  std::erase_if(stopwords, [](const std::string& word) { return word == "no" || word == "not"; });
  return {language, stopwords};
}

Item Stems::find_terms(const text::Analyser& analyser, const std::string& prefix,
                       Terms terms) const {
  if (terms.empty()) return no_item;
  Best closest(1);
  spellings_.for_each_starting(
      prefix + std::string(shared_start(terms[0])), [&](std::string_view key, Item item) {
        key.remove_prefix(prefix.size());
        // A longer word with the same stem is seldom the same word: `dogged` is no form of `dog`.
        if (terms.size() == 1 && key.size() > terms[0].word.size()) return;
        const auto could_have = [&](const text::Analyser::Term& term) {
          return key.find(shared_start(term)) != std::string_view::npos;
        };
        if (!std::ranges::all_of(terms, could_have)) return;
        const auto stem = &text::Analyser::Term::stem;
        const std::vector<text::Analyser::Term> own = analyser.terms(key);
        if (!std::ranges::equal(own, terms, {}, stem, stem)) return;
        const auto word = &text::Analyser::Term::word;
        const bool is_as_written = std::ranges::equal(own, terms, {}, word, word);
        closest.offer(item, (is_as_written ? 1 : 0) + 1 / static_cast<double>(1 + key.size()));
      });
  const std::vector<Scored> found = closest.take();
  return found.empty() ? no_item : found.front().item;
}

Item Stems::find(const std::string& prefix, std::string_view text) const {
  return analysers_.with([&] { return make_analyser(); },
                         [&](const text::Analyser& analyser) {
                           return find_terms(analyser, prefix,
                                             analyser.terms(text::fold_label(text)));
                         });
}

Stems::Parts Stems::parts(const std::string& prefix, std::string_view text) const {
  return analysers_.with([&] { return make_analyser(); },
                         [&](const text::Analyser& analyser) {
                           const std::vector<text::Analyser::Term> terms = analyser.terms(text);
                           Parts found;
                           for (Terms left = terms; !left.empty();) {
                             std::size_t length = std::min(text::longest_phrase, left.size());
                             Item item = find_terms(analyser, prefix, left.first(length));
                             while (item == no_item && length > 1)
                               item = find_terms(analyser, prefix, left.first(--length));
                             if (item == no_item) {
                               found.unknown.push_back(left[0].word);
                             } else {
                               found.concepts.push_back(item);
                               found.known_words += static_cast<Index>(length);
                             }
                             left = left.subspan(length);
                           }
                           return found;
                         });
}

}  // namespace blendspace::query
