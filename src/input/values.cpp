#include "input/fields.hpp"

#include <algorithm>

#include "core/strings.hpp"
#include "text/labels.hpp"

namespace blendspace::input {
namespace {

/// With an ASCII minus, and a space for each mark that can only group digits.
std::string plain_signs(std::string_view text) {
  std::string plain(trimmed(text));
  for (const auto& [from, to] :
       {std::pair("\u2212", "-"), {"\u00A0", " "}, {"\u202F", " "}, {"\u2019", " "}, {"'", " "}}) {
    for (std::size_t at = 0; (at = plain.find(from)) != std::string::npos;)
      plain.replace(at, std::strlen(from), to);
  }
  return std::string(trimmed(plain));
}

/// The number, if `decimal` is its decimal mark and all other marks group its digits by three.
std::optional<double> read_with(std::string text, char decimal) {
  const std::string marks{decimal == '.' ? ',' : '.', ' '};
  const std::size_t first_digit = std::min(text.size(), text.find_first_not_of("+-"));
  std::size_t end = std::min(text.size(), text.find_first_of({decimal, 'e', 'E'}));
  if (text.find_first_of(marks, end) != std::string::npos) return std::nullopt;
  const bool grouped = text.find_first_of(marks) != std::string::npos;
  for (; end > first_digit + 4 && marks.find(text[end - 4]) != std::string::npos; end -= 4)
    text.erase(end - 4, 1);
  if (grouped && (end > first_digit + 3 || text[first_digit] == '0' ||
                  text.find_first_of(marks) != std::string::npos))
    return std::nullopt;
  std::ranges::replace(text, decimal, '.');
  return parse_number(text);
}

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

bool NumberStyle::looks_numeric(std::string_view text) {
  const std::string plain = plain_signs(text);
  return read_with(plain, '.') || read_with(plain, ',');
}

void NumberStyle::observe(std::string_view text) {
  const std::string plain = plain_signs(text);
  const bool with_point = read_with(plain, '.').has_value();
  const bool with_comma = read_with(plain, ',').has_value();
  saw_decimal_point_ |= with_point && !with_comma;
  saw_decimal_comma_ |= with_comma && !with_point;
}

double NumberStyle::parse(std::string_view text) const {
  if (!saw_decimal_comma_) {
    if (const auto value = parse_number(text)) return *value;
  }
  const std::string plain = plain_signs(text);
  const auto with_point = read_with(plain, '.');
  const auto with_comma = read_with(plain, ',');
  if (!with_point && !with_comma)
    fail<BadLine>("'{}' is not a finite number; correct it", text::excerpt(text));
  if (!with_point || !with_comma || *with_point == *with_comma)
    return with_point ? *with_point : *with_comma;
  const bool has_comma = plain.find(',') != std::string::npos;
  if (!has_comma && !saw_decimal_comma_) return *with_point;
  if (has_comma && saw_decimal_comma_ != saw_decimal_point_)
    return saw_decimal_comma_ ? *with_comma : *with_point;
  fail<BadLine>(
      "'{}' could be {} or {}; save the file with decimal points and without thousands separators",
      plain, *with_point, *with_comma);
}

bool is_no_mark(std::string_view text) {
  // Every row of a dump without weights comes here with nothing, and must not be slowed.
  return text.empty() || is_among(empty_words, text);
}

std::optional<bool> truth_of_word(std::string_view text) {
  if (is_among(yes_words, text)) return true;
  if (is_among(no_words, text)) return false;
  return std::nullopt;
}

bool is_mark_or_none(std::string_view text) {
  return is_no_mark(text) || truth_of_word(text).has_value() || NumberStyle::looks_numeric(text);
}

std::optional<double> read_mark(std::string_view text, const NumberStyle& numbers) {
  if (!text.empty() && parse_number(text)) return numbers.parse(text);
  if (is_no_mark(text)) return std::nullopt;
  if (const std::optional<bool> truth = truth_of_word(text)) return truth.value() ? 1 : 0;
  if (!NumberStyle::looks_numeric(text))
    fail<BadLine>("'{}' is not a finite number, nor a mark such as true or false; correct it",
                  text::excerpt(text));
  return numbers.parse(text);
}

}  // namespace blendspace::input
