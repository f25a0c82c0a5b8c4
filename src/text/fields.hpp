#pragma once

#include <string>
#include <string_view>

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

/// Whether the text is an absolute IRI between `<` and `>`.
bool is_bracketed_iri(std::string_view text);

}  // namespace blendspace::text
