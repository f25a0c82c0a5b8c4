#pragma once

#include <string>
#include <string_view>

#include "input/sink.hpp"
#include "input/table.hpp"
#include "recipe/reading.hpp"

/// RDF's terms outside its own syntaxes, as the results of a SPARQL query have them.
namespace blendspace::input {

/// Of a string without its quotes. Python's escapes include those of Turtle.
void undo_escapes(std::string_view rest, std::string& out);

/// One value of a KGTK file: a symbol, a number, "a string" or 'a string'@language. Strings have
/// Python's escapes, and `\|` for a bar. The result may point into `unescaped`.
Term kgtk_term(std::string_view written, std::string& unescaped);

/// Passes a statement on, unless --literals leaves it out or one of its terms is unbound.
void give_statement(Sink& sink, recipe::Literals literals, const Term& start,
                    std::string_view relation, Term end, double weight = 1);

/// `<iri>`, `_:blank`, `"text"@en`, `"1"^^<type>` or a bare number. The result may point into
/// `unescaped`.
Term rdf_term(std::string_view written, std::string& unescaped);

/// The datatype of a number or a truth value that is written without quotes; empty for the rest.
std::string_view type_of_bare_literal(std::string_view written);

/// Whether a row names SPARQL's variables, as `?s ?p ?o` does.
bool names_variables(const std::vector<std::string>& row);

/// Whether a table is under such a header, or has `<iri>` for its first two roles in its first row.
bool holds_rdf_terms(const Head& head, const Table& table);

}  // namespace blendspace::input
