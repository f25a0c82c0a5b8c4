#include "input/formats/kgtk.hpp"

#include <algorithm>
#include <charconv>

#include "core/printable.hpp"
#include "core/strings.hpp"

namespace blendspace::input {
namespace {

/// Takes up to `most` digits from the start of `rest`; nothing if there are fewer than `least`.
std::optional<char32_t> take_code(std::string_view& rest, std::size_t least, std::size_t most,
                                  int base) {
  constexpr std::uint32_t last_code = 0x10FFFF;
  std::uint32_t code = 0;
  const auto count = static_cast<std::size_t>(
      std::from_chars(rest.data(), rest.data() + std::min(most, rest.size()), code, base).ptr -
      rest.data());
  if (count < least || code > last_code) return std::nullopt;
  rest.remove_prefix(count);
  return code;
}

/// The character that an escape stands for. `rest` follows its backslash, and is moved past it.
std::optional<char32_t> take_escape(std::string_view& rest) {
  constexpr std::string_view letters = "abfnrtv\\'\"|";
  constexpr std::string_view meanings = "\a\b\f\n\r\t\v\\'\"|";
  const char first = rest.front();
  if (first >= '0' && first <= '7') return take_code(rest, 1, 3, 8);
  std::string_view after = rest.substr(1);
  const std::size_t digits = first == 'x' ? 2 : first == 'u' ? 4 : first == 'U' ? 8 : 0;
  std::optional<char32_t> code;
  if (digits > 0) code = take_code(after, digits, digits, 16);
  if (const std::size_t at = letters.find(first); at != std::string_view::npos) code = meanings[at];
  // JSON writers spell a character past 16 bits as two halves.
  if (code && *code >= 0xD800 && *code < 0xDC00 && after.starts_with("\\u")) {
    after.remove_prefix(2);
    code = 0x10000 + ((*code & 0x3FF) << 10) + (take_code(after, 4, 4, 16).value_or(0) & 0x3FF);
  }
  if (code) rest = after;
  return code;
}

}  // namespace

void undo_escapes(std::string_view rest, std::string& out) {
  out.clear();
  while (!rest.empty()) {
    const char next = rest.front();
    rest.remove_prefix(1);
    const auto code = next == '\\' && !rest.empty() ? take_escape(rest) : std::nullopt;
    code ? out.append(utf8_of(*code)) : out.append(1, next);
    // A spreadsheet doubles the quotes in a string.
    if (next == '"' && rest.starts_with('"')) rest.remove_prefix(1);
  }
}

Term kgtk_term(std::string_view written, std::string& unescaped) {
  const std::size_t mark = written.starts_with('\'') ? written.rfind("'@") : 0;
  if (mark != 0 && mark != std::string_view::npos) {
    undo_escapes(written.substr(1, mark - 1), unescaped);
    return {trimmed(unescaped), Term::Kind::literal, written.substr(mark + 2)};
  }
  if (written.size() < 2 || !written.starts_with('"') || !written.ends_with('"')) return {written};
  undo_escapes(written.substr(1, written.size() - 2), unescaped);
  return {trimmed(unescaped), Term::Kind::literal};
}

}  // namespace blendspace::input
