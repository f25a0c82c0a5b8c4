#include "core/printable.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>

namespace blendspace {
namespace {

constexpr char32_t first_wide = 0x80;

std::string wide_escape(char32_t code) {
  return fmt::format("\\u{:04x}", static_cast<std::uint32_t>(code));
}

}  // namespace

Character::Character(std::string_view bytes) : code(static_cast<unsigned char>(bytes.front())) {
  if (code < first_wide) return;
  const auto announced =
      static_cast<std::size_t>(std::countl_one(static_cast<unsigned char>(code)));
  is_valid = announced >= 2 && announced <= 4 && announced <= bytes.size() &&
             std::ranges::all_of(bytes.substr(1, announced - 1),
                                 [](char c) { return (c & 0xC0) == 0x80; });
  if (!is_valid) return;
  length = announced;
  code &= 0x7FU >> length;
  for (const char c : bytes.substr(1, length - 1)) code = code << 6 | (c & 0x3F);
}

bool Character::is_control() const {
  const bool breaks_or_overrides = code >= 0x2028 && code <= 0x202E;
  const bool isolates = code >= 0x2066 && code <= 0x2069;
  return !is_valid || code < ' ' || (code >= 0x7F && code <= 0x9F) || breaks_or_overrides ||
         isolates;
}

bool Character::is_space() const {
  constexpr std::u32string_view spaces = U" \t\n\v\f\r\x85\xA0\u1680\u2028\u2029\u202F\u205F\u3000";
  return (code >= 0x2000 && code <= 0x200A) || spaces.find(code) != std::u32string_view::npos;
}

std::string printable(std::string_view text, std::string_view kept) {
  std::string shown;
  while (!text.empty()) {
    const Character next(text);
    if (!next.is_control() || kept.find(text.front()) != std::string_view::npos) {
      shown += text.substr(0, next.length);
    } else if (next.length > 1) {
      shown += wide_escape(next.code);
    } else if (const std::size_t named = std::string_view("\t\n\r").find(text.front());
               named != std::string_view::npos) {
      shown += {'\\', "tnr"[named]};
    } else {
      shown += fmt::format("\\x{:02x}", static_cast<std::uint32_t>(next.code));
    }
    text.remove_prefix(next.length);
  }
  return shown;
}

std::string with_wide_controls_escaped(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const Character next(text);
    if (next.is_valid && next.code >= 0x7F && next.is_control()) {
      shown += wide_escape(next.code);
    } else {
      shown += text.substr(0, next.length);
    }
    text.remove_prefix(next.length);
  }
  return shown;
}

std::string with_wide_controls_restored(std::string_view text) {
  constexpr std::size_t escape_length = 6;
  std::string raw(text);
  for (std::size_t at = 0;
       (at = raw.find("\\u", at)) != std::string::npos && at + escape_length <= raw.size(); ++at) {
    std::uint16_t code = 0;
    const char* end = raw.data() + at + escape_length;
    if (std::from_chars(raw.data() + at + 2, end, code, 16).ptr == end && code >= first_wide &&
        Character(utf8_of(code)).is_control())
      raw.replace(at, escape_length, utf8_of(code));
  }
  return raw;
}

std::string utf8_of(char32_t code) {
  if (code < first_wide) return {static_cast<char>(code)};
  const int following = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  std::string bytes(1, static_cast<char>(0xFF80 >> following | code >> 6 * following));
  for (int i = following - 1; i >= 0; --i)
    bytes += static_cast<char>(0x80 | (code >> 6 * i & 0x3F));
  return bytes;
}

}  // namespace blendspace
