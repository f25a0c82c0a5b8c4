#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/index.hpp"
#include "input/lines.hpp"

namespace blendspace::input {

/// One end of an assertion, in a format that has more than a label's text to tell nodes apart by.
struct Term {
  enum class Kind {
    node,
    /// A node that has a meaning in its own file alone, such as RDF's `_:b1`.
    local_node,
    /// A web address that is to stay one, and never to be folded into a word.
    address,
    literal
  };

  std::string_view text;
  Kind kind = Kind::node;
  /// Of a literal. A plain string has neither.
  std::string_view language = {};
  std::string_view datatype = {};
};

/// A term that outlasts the line that it came from.
struct OwnedTerm {
  OwnedTerm() = default;
  explicit OwnedTerm(const Term& term)
      : text(term.text), kind(term.kind), language(term.language), datatype(term.datatype) {}
  Term view() const { return {text, kind, language, datatype}; }

  std::string text;
  Term::Kind kind = Term::Kind::node;
  std::string language;
  std::string datatype;
};

inline std::string titled(std::string_view title, std::string_view text) {
  return title.empty() ? std::string(text) : std::string(title).append("\n").append(text);
}

/// What an attribute has: a number, or a date as a number of years.
struct Quantity {
  double number;
  bool is_date = false;
};

/// Why a record is left out.
enum class FilterReason {
  relation,
  language,
  name,
  literal,
  blank_field,
  external_url,
  pointer,
  unmarked,
  no_match,
  obsolete,
  other_tag,
  part,
  description,
  attribute,
  comment
};
inline constexpr std::size_t filter_count = static_cast<std::size_t>(FilterReason::comment) + 1;

/// Takes what a reader finds, as it is written. A member throws BadLine if it cannot be
/// used.
class Sink {
 public:
  virtual ~Sink() = default;

  /// `language` is that of `end`, where that is a literal with one.
  virtual void assertion(std::string_view start, std::string_view relation, std::string_view end,
                         double weight, std::string_view language = {}) = 0;
  virtual void cell(std::string_view row, std::string_view column, double value) = 0;
  virtual void document(std::string_view id, std::string_view text,
                        std::span<const std::string> categories = {}) = 0;

  // A reader that has no use for these need not call them, and a sink need not heed them.

  /// The title counts as the text's first line.
  virtual void titled_document(std::string_view id, std::string_view title, std::string_view text,
                               std::span<const std::string> categories) {
    document(id, titled(title, text), categories);
  }
  virtual void statement(const Term& start, std::string_view relation, const Term& end,
                         double weight) {
    assertion(start.text, relation, end.text, weight, end.language);
  }
  /// One row of a table, on the line `line`. TextRows that share a name are still rows of their
  /// own.
  virtual void observation(std::string_view name, Index /*line*/,
                           std::span<const std::string> variables, std::span<const double> values) {
    for (std::size_t v = 0; v < variables.size(); ++v) cell(name, variables[v], values[v]);
  }
  /// A 0 that the file does not have, which only gives it a row and a column.
  virtual void position(std::string_view row, std::string_view column) {
    implied_cell(row, column, 0);
  }
  /// A cell that is no record of its own: a mirror image, or one of a line's several.
  virtual void implied_cell(std::string_view row, std::string_view column, double value) {
    cell(row, column, value);
  }
  /// `sense` is a sense of `word`, and may be asked for as `alias`.
  virtual void sense(std::string_view /*word*/, std::string_view /*sense*/,
                     std::string_view /*alias*/) {}
  /// The file's own name for a node, which is to take the place of its id.
  virtual void name(std::string_view /*id*/, std::string_view /*name*/) {}
  /// The same, for a node that keeps its id and may be asked for by its name.
  virtual void alias(std::string_view /*id*/, std::string_view /*name*/) {}
  virtual void description(const Term& /*about*/, const Term& /*text*/) {}
  virtual void attribute(const Term& /*about*/, std::string_view /*name*/, Quantity /*value*/) {}
  /// Counts a record that the reader's own rules left out.
  virtual void filtered(FilterReason /*why*/) {}
};

/// For a file that must hold triples.
class TripleSink : public Sink {
 public:
  void cell(std::string_view /*row*/, std::string_view /*column*/, double /*value*/) override {
    refuse();
  }
  void document(std::string_view /*id*/, std::string_view /*text*/,
                std::span<const std::string> /*categories*/) override {
    refuse();
  }

 private:
  [[noreturn]] static void refuse() {
    throw BadLine("expected start, relation and end; give a file of triples");
  }
};

}  // namespace blendspace::input
