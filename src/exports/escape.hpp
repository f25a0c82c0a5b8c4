#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

namespace blendspace::exports {

/// Percent-encodes `%` and each byte for which `is_special(byte, position)` holds.
template <class Special>
std::string percent_encoded(std::string_view label, Special is_special) {
  std::string out;
  for (std::size_t i = 0; i < label.size(); ++i) {
    const auto byte = static_cast<unsigned char>(label[i]);
    out += byte == '%' || is_special(byte, i) ? fmt::format("%{:02X}", byte)
                                              : std::string(1, label[i]);
  }
  return out;
}

/// For a format that splits at white space.
inline std::string escaped_word(std::string_view label) {
  return percent_encoded(label, [](unsigned char byte, std::size_t /*at*/) { return byte <= ' '; });
}

/// For a field of TSV, which a spreadsheet must take neither for a formula nor for a quotation.
inline std::string escaped_field(std::string_view label) {
  return percent_encoded(label, [](unsigned char byte, std::size_t at) {
    return byte < ' ' || (at == 0 && std::string_view("=+-@\"").find(static_cast<char>(byte)) !=
                                         std::string_view::npos);
  });
}

}  // namespace blendspace::exports
