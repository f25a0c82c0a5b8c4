#include "input/marks.hpp"

#include <algorithm>

#include "core/strings.hpp"
#include "input/lines.hpp"
#include "text/labels.hpp"

namespace blendspace::input {
namespace {

/// Each word stands between bars. `x` is in no list, since it is a tick to some and a cross to
/// others. Spreadsheets write truth values in their user's language.
constexpr std::string_view yes_words =
    "|true|t|yes|y|correct|right|accept|accepted|approve|approved|confirmed|valid|ok|good|match|"
    "same|positive|pos|affirmed|supports|supported|duplicate|wahr|vrai|verdadero|vero|waar|ja|oui|+"
    "|✓|✔|✅|";
constexpr std::string_view no_words =
    "|false|f|no|n|not|incorrect|wrong|reject|rejected|deny|denied|refuted|invalid|bad|mismatch|"
    "nomatch|no match|nonmatch|non match|not "
    "match|different|negative|neg|negated|refutes|distinct|non "
    "duplicate|falsch|faux|falso|onwaar|nein|non|✗|✘|❌|";
constexpr std::string_view empty_words =
    "||nan|na|n/a|#n/a|<na>|null|none|nil|\\n|?|??|unsure|not sure|unknown|uncertain|unclear|"
    "undecided|maybe|skip|skipped|pending|todo|";

bool is_among(std::string_view words, std::string_view text) {
  constexpr std::size_t longest_word = 13;
  text = trimmed(text);
  if (text.size() > longest_word || text.find('|') != std::string_view::npos) return false;
  std::string word = "|" + lower_ascii(text) + "|";
  std::ranges::replace_if(
      word, [](char c) { return c == '_' || c == '-'; }, ' ');
  return words.find(word) != std::string_view::npos;
}

}  // namespace

bool is_no_mark(std::string_view text) { return is_among(empty_words, text); }

std::optional<bool> truth_of_word(std::string_view text) {
  if (is_among(yes_words, text)) return true;
  if (is_among(no_words, text)) return false;
  return std::nullopt;
}

bool is_mark_or_none(std::string_view text) {
  return is_no_mark(text) || truth_of_word(text).has_value() || NumberStyle::looks_numeric(text);
}

std::optional<double> read_mark(std::string_view text, const NumberStyle& numbers) {
  if (parse_number(text)) return numbers.parse(text);
  if (is_no_mark(text)) return std::nullopt;
  if (const std::optional<bool> truth = truth_of_word(text)) return truth.value() ? 1 : 0;
  if (!NumberStyle::looks_numeric(text))
    fail<BadLine>("'{}' is not a finite number, nor a mark such as true or false; correct it",
                  text::excerpt(text));
  return numbers.parse(text);
}

}  // namespace blendspace::input
