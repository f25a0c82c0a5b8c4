#include "text/fields.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

#include "core/strings.hpp"

namespace blendspace::text {
namespace {

/// Past any apostrophes.
bool starts_as_formula(std::string_view text) {
  const std::size_t first = text.find_first_not_of('\'');
  return first != std::string_view::npos &&
         std::string_view("=+-@").find(text[first]) != std::string_view::npos;
}

bool starts_as_syntax(std::string_view label) {
  constexpr std::array<std::string_view, 13> openings{
      "\"", "# ", "##",       "{\"",  "%%",     "sep=",           "prefix ",
      "<?", "<!", "<rdf:rdf", "!gaf", "[term]", "format-version:"};
  constexpr std::size_t longest_opening = 16;
  const std::string start = lower_ascii(label.substr(0, longest_opening));
  const auto opens = [&](std::string_view opening) {
    // Only in capitals does PREFIX start a line of Turtle.
    return opening == "prefix " ? label.starts_with("PREFIX ") : start.starts_with(opening);
  };
  return label == "#" || is_bracketed_iri(label) || std::ranges::any_of(openings, opens);
}

}  // namespace

std::string with_formula_guard(std::string_view label) {
  return std::string(starts_as_formula(label) ? "'" : "").append(label);
}

std::string_view without_formula_guard(std::string_view field) {
  return field.starts_with('\'') && starts_as_formula(field) ? field.substr(1) : field;
}

std::string in_quotes(std::string_view field) {
  return '"' + join(split(field, '"'), "\"\"") + '"';
}

std::string tsv_field(std::string_view label) {
  return starts_as_syntax(label) ? in_quotes(label) : with_formula_guard(label);
}

std::string quoted_if_needed(const std::string& field) {
  const std::size_t quote = field.find('"');
  return quote == 0 || quote == std::string::npos ? field : in_quotes(field);
}

bool is_absolute_iri(std::string_view text) {
  const std::string_view scheme = text.substr(0, text.find(':'));
  const auto fits_scheme = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '+' || c == '-' || c == '.';
  };
  const auto is_forbidden = [](char c) {
    return static_cast<unsigned char>(c) <= ' ' ||
           std::string_view("<>\"{}|^`\\").find(c) != std::string_view::npos;
  };
  return !scheme.empty() && scheme.size() + 1 < text.size() &&
         std::isalpha(static_cast<unsigned char>(scheme.front())) != 0 &&
         std::ranges::all_of(scheme, fits_scheme) && std::ranges::none_of(text, is_forbidden) &&
         !text.starts_with(minted_space);
}

std::string minted_iri(std::string_view label) {
  return std::string(minted_space) + percent_encoded(label, [](const Character& next, std::size_t) {
           return next.length > 1 || (std::isalnum(static_cast<int>(next.code)) == 0 &&
                                      next.code != '_' && next.code != '-' && next.code != '.');
         });
}

std::string unminted(std::string_view iri) {
  if (!iri.starts_with(minted_space)) return std::string(iri);
  std::string label;
  for (std::size_t at = minted_space.size(); at < iri.size(); ++at) {
    constexpr int hexadecimal = 16;
    unsigned char byte = 0;
    const char* digits = iri.data() + at + 1;
    const bool is_escape = iri[at] == '%' && at + 2 < iri.size() &&
                           std::from_chars(digits, digits + 2, byte, hexadecimal).ptr == digits + 2;
    label += is_escape ? static_cast<char>(byte) : iri[at];
    at += is_escape ? 2 : 0;
  }
  return label;
}

bool is_bracketed_iri(std::string_view text) {
  if (!text.starts_with('<') || !text.ends_with('>')) return false;
  const std::string_view iri = text.substr(1, text.size() - 2);
  const std::string_view scheme = iri.substr(0, iri.find(':'));
  const auto is_letter = [](unsigned char c) { return std::islower(c) != 0; };
  return !scheme.empty() && scheme.size() < iri.size() && std::ranges::all_of(scheme, is_letter) &&
         iri.find_first_of(" <>\"") == std::string_view::npos;
}

}  // namespace blendspace::text
