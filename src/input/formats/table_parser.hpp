#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "input/format.hpp"
#include "input/table.hpp"

namespace blendspace::input {

/// What the readers of triples, edges, cells, documents and pairs share.
class TableParser : public Parser {
 public:
  void parse(std::string_view line, Index /*number*/, Sink& sink) override {
    if (table.parse(line)) return read_row(sink);
    if (table.could_be_row(line)) sink.filtered(FilterReason::comment);
  }
  void parse_row(const Frame& frame, Index row, Sink& sink) final {
    table.take(frame, row);
    read_row(sink);
  }

 protected:
  TableParser(const Opening& opening, const Schema& schema, model::Content kind,
              std::optional<bool> has_header)
      : TableParser(opening, Table(opening.head, schema, opening.reading.columns, has_header),
                    kind) {}

  TableParser(const Opening& opening, Table laid_out, model::Content kind)
      : table(std::move(laid_out)) {
    content = kind;
    preamble = table.preamble();
    rules = table.line_rules();
    layout = table.describe(opening.head);
    if (table.header().empty()) {
      header = opening.reading.columns.empty() ? Header::none : Header::not_applicable;
    } else {
      header = table.has_usual_order() ? Header::usual_order : Header::own_order;
    }
  }

  /// Gives the sink what `table` has just parsed.
  virtual void read_row(Sink& sink) = 0;

  Table table;
};

/// The rows of the head that have two fields or more, without comments after `#` or `%`.
struct FirstRows {
  explicit FirstRows(const Head& head);

  char separator;
  TextRows rows;
  /// How many lines stand above the first row.
  Index line = 0;
  /// How many lines below that are neither rows nor comments.
  std::size_t others = 0;
};

/// Those rows, unless they are between spaces, as the words of prose are.
TextRows first_rows(const Head& head);

/// What the rows below the first have in a column; empty where they are too short.
std::vector<std::string> column_below(const TextRows& rows, std::size_t column);

bool recurs_below(const TextRows& rows, const std::string& word);

/// How many columns have a word in the first row, and numbers in all of several rows below it.
std::size_t words_above_numbers(const TextRows& rows);

}  // namespace blendspace::input
