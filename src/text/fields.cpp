#include "text/fields.hpp"

#include <algorithm>
#include <array>
#include <cctype>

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

bool is_bracketed_iri(std::string_view text) {
  if (!text.starts_with('<') || !text.ends_with('>')) return false;
  const std::string_view iri = text.substr(1, text.size() - 2);
  const std::string_view scheme = iri.substr(0, iri.find(':'));
  const auto is_letter = [](unsigned char c) { return std::islower(c) != 0; };
  return !scheme.empty() && scheme.size() < iri.size() && std::ranges::all_of(scheme, is_letter) &&
         iri.find_first_of(" <>\"") == std::string_view::npos;
}

}  // namespace blendspace::text
