#include <algorithm>
#include <map>
#include <unordered_map>

#include "core/error.hpp"
#include "core/log.hpp"
#include "query/text/search.hpp"
#include "text/labels.hpp"

namespace blendspace::query {
namespace {

constexpr std::size_t snippet_words = 24;
/// A snippet may begin so many words before its first match, to begin with a sentence.
constexpr std::size_t longest_lead = 8;
constexpr std::size_t usual_lead = 3;
/// A "word" may be an encoded blob of any length.
constexpr std::size_t longest_snippet_bytes = 600;
constexpr int no_match = -1;

struct Word {
  std::string_view written;
  /// Which of the wanted stems it has.
  int match;
};

class StemMatcher {
 public:
  StemMatcher(const model::Analysis& analysis, std::string_view wanted)
      : analyser_(analyser_for(analysis)) {
    for (const text::Analyser::Term& term : analyser_.terms(wanted))
      stems_.try_emplace(term.stem, static_cast<int>(stems_.size()));
  }
  std::size_t stem_count() const { return stems_.size(); }

  std::vector<Word> words_in(std::string_view text) {
    std::vector<Word> words;
    analyser_.for_each_word(text, [&](std::string_view written) {
      const auto [known, is_new] = matches_.try_emplace(std::string(written), no_match);
      if (const auto found = is_new ? stems_.find(analyser_.term_of(written).stem) : stems_.end();
          found != stems_.end())
        known->second = found->second;
      words.push_back({written, known->second});
    });
    return words;
  }

 private:
  text::Analyser analyser_;
  std::map<std::string, int> stems_;
  std::unordered_map<std::string, int> matches_;
};

/// The first word of the earliest passage that has the most distinct matches.
std::size_t richest_passage(const std::vector<Word>& words, std::size_t stem_count) {
  std::size_t best = 0;
  std::ptrdiff_t most = 0;
  for (std::size_t first = 0; first < words.size(); ++first) {
    if (words[first].match == no_match) continue;
    std::vector<bool> has(stem_count, false);
    for (std::size_t i = first; i < std::min(words.size(), first + snippet_words - usual_lead);
         ++i) {
      if (words[i].match != no_match) has[words[i].match] = true;
    }
    if (const auto count = std::count(has.begin(), has.end(), true); count > most)
      std::tie(best, most) = std::pair(first, count);
  }
  return best;
}

std::size_t with_lead(const std::vector<Word>& words, std::size_t first) {
  for (std::size_t start = first; start + longest_lead >= first; --start) {
    if (start == 0) return 0;
    const std::string_view before = words[start - 1].written;
    const std::string_view gap(before.data() + before.size(), words[start].written.data());
    if (gap.find_first_of(".!?") != std::string_view::npos) return start;
  }
  return first - usual_lead;
}

std::string passage(std::string_view text, const std::vector<Word>& words, std::size_t first,
                    std::size_t end) {
  const char* from = first == 0 ? text.data() : words[first].written.data();
  const char* to = end == words.size()
                       ? text.data() + text.size()
                       : words[end - 1].written.data() + words[end - 1].written.size();
  const std::string_view whole(from, to);
  std::size_t bytes = std::min(whole.size(), longest_snippet_bytes);
  const auto continues_character = [](char c) { return (c & 0xC0) == 0x80; };
  while (bytes < whole.size() && continues_character(whole[bytes])) --bytes;
  const bool goes_on = end < words.size() || bytes < whole.size();
  return (first > 0 ? "…" : "") + text::on_one_line(whole.substr(0, bytes)) + (goes_on ? "…" : "");
}

Excerpt excerpt_of(const std::string& label, std::string_view original, StemMatcher& matcher) {
  const std::string_view title = original.substr(0, original.find('\n'));
  const std::string_view body = original.substr(title.size() + 1);
  const std::vector<Word> words = matcher.words_in(body);
  const std::size_t richest = richest_passage(words, matcher.stem_count());
  // What is only a little longer than a snippet is shown whole.
  const bool is_short = words.size() <= snippet_words + longest_lead;
  const std::size_t first =
      is_short ? 0 : with_lead(words, std::min(richest, words.size() + usual_lead - snippet_words));
  const std::size_t end = is_short ? words.size()
                                   : std::min(words.size(), std::max(first + usual_lead, richest) +
                                                                snippet_words - usual_lead);
  Excerpt excerpt{label, std::string(title), passage(body, words, first, end)};
  std::vector<Word> shown = matcher.words_in(title);
  std::ranges::copy(std::span(words).subspan(first, end - first), std::back_inserter(shown));
  for (const auto& [written, match] : shown) {
    if (match != no_match && std::ranges::count(excerpt.matched, written) == 0)
      excerpt.matched.emplace_back(written);
  }
  return excerpt;
}

}  // namespace

std::vector<Excerpt> excerpts(const Session& session, std::span<const std::string> labels,
                              std::string_view wanted) {
  if (!session.kept_text.exists())
    fail("{} has no text to show; build it with --keep-text", session.model.file.path());
  require_utf8(wanted);
  StemMatcher matcher(session.model.description.sources[session.corpus.source()].analysis, wanted);
  std::vector<Excerpt> all;
  for (const std::string& label : labels) {
    check_in();
    const std::optional<std::string> original = session.kept_text.find(label);
    if (!original && session.lexicon.exact(label, model::Kind::document) == no_item)
      fail("the model has no document '{}'; give an id that `blendspace search` prints",
           text::excerpt(label));
    all.push_back(original ? excerpt_of(label, *original, matcher) : Excerpt{label});
  }
  return all;
}

}  // namespace blendspace::query
