#include "input/values.hpp"

#include <algorithm>

#include "core/strings.hpp"
#include "input/lines.hpp"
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

}  // namespace blendspace::input
