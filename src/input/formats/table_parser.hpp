#pragma once

#include <memory>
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
    if (table.take(frame, row)) read_row(sink);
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

/// None unless all rows have a plain number there.
std::vector<double> numbers_in_column(const TextRows& rows, std::size_t column);

bool recurs_below(const TextRows& rows, const std::string& word);

/// How many columns have a word in the first row, and numbers in all of several rows below it.
std::size_t words_above_numbers(const TextRows& rows);

// Tables of edges that need not have a relation, and the tables of nodes that go with them.

enum EdgeRole : std::size_t { edge_start, edge_end, edge_weight };

/// The columns that some publishers add to those of `edge_schema`.
struct EdgeColumns {
  /// The first of these that is filled is the relation.
  std::vector<std::size_t> relations = {};
  std::size_t start_name = Table::absent;
  std::size_t end_name = Table::absent;
  /// Of a row that is a node.
  std::size_t id = Table::absent;
  std::size_t name = Table::absent;
  /// What goes before each id, such as `Cook:`, where ids are counted in several spaces.
  std::string start_space = {};
  std::string end_space = {};
  std::string id_space = {};
  /// The columns before this one are about nodes.
  std::size_t first_edge_column = 0;
};

struct EdgeTable : EdgeColumns {
  explicit EdgeTable(Table laid_out) : table(std::move(laid_out)) {}
  Table table;
};

/// With `names_alone`, it gives each node and its name as a cell, for --names.
std::unique_ptr<Parser> edge_parser(const Opening& opening, EdgeTable edges,
                                    bool names_alone = false);

/// The best column of weights from `first` on, or `Table::absent`.
std::size_t weight_column(const std::vector<std::string>& header, std::size_t first = 0);

/// NetworkX ends an edge with `{}` or `{'weight': 2}`. The result may point into `shortened`.
std::string_view without_dictionary(std::string_view line, std::string& shortened);

/// The exports of Neo4j and Gephi, and PrimeKG. Nothing for any other file.
std::optional<EdgeTable> graph_export(const Opening& opening);

/// Whether a file's header names two ends, and nothing that could be a relation.
bool has_edge_header(const Opening& opening);

}  // namespace blendspace::input
