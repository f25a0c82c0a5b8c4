#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "input/sink.hpp"

namespace blendspace::input {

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

}  // namespace blendspace::input
