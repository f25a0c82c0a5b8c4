#pragma once

#include <memory>
#include <optional>
#include <string>

#include "input/formats/table_parser.hpp"

/// Tables of edges that need not have a relation, and the tables of nodes that go with them.
namespace blendspace::input {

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
