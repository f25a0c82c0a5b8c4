#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/index.hpp"

namespace blendspace {

/// Keeps empty parts, so there is always one more part than separators.
std::vector<std::string> split(std::string_view text, char separator);
std::string join(std::span<const std::string> parts, std::string_view separator);

/// Without ASCII white space at either end.
inline std::string_view trimmed(std::string_view text) {
  const auto is_space = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}
/// Lowers the ASCII letters.
std::string lower_ascii(std::string_view text);
/// The runs between ASCII white space.
std::vector<std::string_view> words_of(std::string_view text);

/// The whole text as a finite number, in C's spelling with an optional plus.
std::optional<double> parse_number(std::string_view text);
/// The whole text as a whole number; `1e6` and `3.0` count.
std::optional<Index> parse_integer(std::string_view text);

}  // namespace blendspace
