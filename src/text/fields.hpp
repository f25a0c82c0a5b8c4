#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

#include "core/printable.hpp"

/// Labels as fields of TSV, which a spreadsheet must keep as text and our readers must get back.
namespace blendspace::text {

/// A spreadsheet takes what starts with =, +, - or @ for a formula, so an apostrophe goes before
/// it. A label that has apostrophes there already gets one more, so that it can be told apart.
std::string with_formula_guard(std::string_view label);
/// The reverse. Any other field, such as `'tis`, stays as it is.
std::string_view without_formula_guard(std::string_view field);

/// In quotes, with those inside doubled.
std::string in_quotes(std::string_view field);

/// Guarded, and in quotes if it starts as a quotation, a comment or a file of another format does.
/// The label must be printable.
std::string tsv_field(std::string_view label);

/// For a `tsv_field` under a header. R takes a quote anywhere in it for the start of a quotation.
std::string quoted_if_needed(const std::string& field);

/// Whether the text is an absolute IRI between `<` and `>`.
bool is_bracketed_iri(std::string_view text);

/// RDF has no plain labels. One that is no IRI is written after this, percent-encoded, and is read
/// back as the label.
inline constexpr std::string_view minted_space = "urn:blendspace:";
/// Whether N-Triples takes it between `<` and `>`.
bool is_absolute_iri(std::string_view text);
std::string minted_iri(std::string_view label);
/// The reverse. Any other text stays as it is.
std::string unminted(std::string_view iri);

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
