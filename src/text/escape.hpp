#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

#include "core/printable.hpp"
#include "text/fields.hpp"

namespace blendspace::text {

/// Percent-encodes `%`, controls, and each character for which `is_special(character, position)`
/// holds.
template <class Special>
std::string percent_encoded(std::string_view label, Special is_special) {
  std::string out;
  for (std::size_t at = 0; at < label.size();) {
    const Character next(label.substr(at));
    const bool is_encoded = next.code == '%' || next.is_control() || is_special(next, at);
    for (const char byte : label.substr(at, next.length))
      out += is_encoded ? fmt::format("%{:02X}", static_cast<unsigned char>(byte))
                        : std::string(1, byte);
    at += next.length;
  }
  return out;
}

/// For a format that splits at white space.
inline std::string escaped_word(std::string_view label) {
  return percent_encoded(label,
                         [](const Character& next, std::size_t /*at*/) { return next.is_space(); });
}

/// For a field of TSV, which a spreadsheet must take neither for a formula nor for a quotation, and
/// no reader for a comment.
inline std::string escaped_field(std::string_view label) {
  const bool needs_guard = tsv_field(label) != label;
  return percent_encoded(
      label, [&](const Character& /*next*/, std::size_t at) { return at == 0 && needs_guard; });
}

}  // namespace blendspace::text
