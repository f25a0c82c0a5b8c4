#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "input/sink.hpp"
#include "input/table.hpp"
#include "recipe/reading.hpp"

/// RDF's terms outside its own syntaxes, as the results of a SPARQL query have them.
namespace blendspace::input {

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

/// Takes RDF's statements.
class StatementSink : public TripleSink {
 public:
  void statement(const Term& start, std::string_view relation, const Term& end,
                 double weight) override = 0;
  void assertion(std::string_view start, std::string_view relation, std::string_view end,
                 double weight, std::string_view language) final {
    statement({start}, relation, {end, Term::Kind::node, language}, weight);
  }
};

/// A statement that outlasts the line that it came from.
struct OwnedStatement {
  OwnedTerm start;
  std::string relation;
  OwnedTerm end;
};

/// OWL denies an assertion in several statements about one node, an owl:NegativePropertyAssertion.
/// This sink gathers those, and passes all others on.
class NegativeAssertions : public StatementSink {
 public:
  /// `rest` may be null.
  explicit NegativeAssertions(Sink* rest) : rest_(rest) {}

  /// Whether a line of N-Triples may hold such a statement. Cheap.
  static bool may_have_part(std::string_view line);

  void statement(const Term& start, std::string_view relation, const Term& end,
                 double weight) override;
  void filtered(FilterReason why) override;

  /// The nodes whose denial's start has been met.
  std::vector<std::string> started() const;
  /// Gives a node's denial to a sink, as a statement of weight -1, if all its parts have been met.
  void give(const std::string& node, Sink& sink) const;
  void give_all(Sink& sink) const;

 private:
  Sink* rest_;
  std::map<std::string, OwnedStatement> parts_;
};

enum class RdfSyntax { ntriples, nquads, turtle, trig };

/// Turns the statements that serd parses into a sink's. A graph's name is ignored.
class RdfReader {
 public:
  RdfReader(RdfSyntax syntax, recipe::Literals literals, const std::string& blank_prefix = "");
  ~RdfReader();

  /// Each returns what was wrong, or nothing. `source(to, count)` is as `Stream::read`.
  std::string read(std::function<std::size_t(char*, std::size_t)> source, Sink& sink);
  std::string read_line(std::string_view line, Sink& sink);

  unsigned error_line() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// serd descends into Turtle's brackets by recursion, so their depth is watched ahead of it. That
/// takes a small lexer, since a bracket in an IRI, a comment or a string is only text.
class Nesting {
 public:
  static constexpr Index deepest = 2000;

  /// Takes the next bytes of the file. False once the brackets are too deep.
  bool is_shallow(std::string_view bytes);

 private:
  /// After `opening_quotes`, the next byte shows whether a string is short, empty or long.
  enum class Within { syntax, iri, comment, opening_quotes, string, long_string };
  /// Gives where the byte after `next` stands.
  Within step(Within now, char next);

  Within within_ = Within::syntax;
  Index depth_ = 0;
  bool is_escaped_ = false;
  /// Which quote opened the string, and how many of it have just come in a row.
  char quote_ = 0;
  int quotes_ = 0;
};

}  // namespace blendspace::input
