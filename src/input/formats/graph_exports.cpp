#include <algorithm>

#include "core/strings.hpp"
#include "input/formats/table_parser.hpp"

namespace blendspace::input {
namespace {

using Headings = std::vector<std::string>;

template <class Fits>
std::size_t column_where(const Headings& header, Fits fits) {
  const auto found = std::ranges::find_if(header, fits);
  return found != header.end() ? found - header.begin() : Table::absent;
}

std::size_t column_headed(const Headings& header, std::string_view name) {
  return column_where(header, [&](const std::string& each) { return lower_ascii(each) == name; });
}

EdgeTable table_under(const FirstRows& first, const Headings& header, std::size_t start,
                      std::size_t end, std::size_t first_edge_column = 0) {
  const std::size_t weights =
      start != Table::absent ? weight_column(header, first_edge_column) : Table::absent;
  EdgeTable edges(
      Table(edge_schema(), {first.separator, first.line + 1, header, {start, end, weights}}));
  edges.first_edge_column = first_edge_column;
  return edges;
}

/// The property that --names gives, or else the usual one.
std::size_t name_column(const Headings& header, const recipe::Reading& reading) {
  if (!reading.names.empty()) return column_headed(header, lower_ascii(reading.names));
  const std::size_t name = column_headed(header, "name");
  return name != Table::absent ? name : column_headed(header, "title");
}

/// The files of `neo4j-admin import`, with headings such as `:START_ID(Cook)` and `since:int`.
std::optional<EdgeTable> neo4j_import(const FirstRows& first, const recipe::Reading& reading) {
  const Headings& written = first.rows[0];
  const auto keyword = [&](std::string_view word) {
    return column_where(written, [&](const std::string& heading) {
      return std::string_view(heading).substr(0, heading.find_first_of("({")).ends_with(word);
    });
  };
  const auto space_of = [&](std::size_t column) -> std::string {
    if (column == Table::absent) return "";
    const std::string heading = written[column].substr(0, written[column].find('{'));
    const std::size_t open = heading.find('(');
    return open == std::string::npos ? ""
                                     : heading.substr(open + 1, heading.find(')') - open - 1) + ":";
  };
  const std::size_t start = keyword(":START_ID");
  const std::size_t end = keyword(":END_ID");
  const bool has_edges = start != Table::absent && end != Table::absent;
  const std::size_t id = has_edges ? Table::absent : keyword(":ID");
  if (!has_edges && id == Table::absent) return std::nullopt;

  Headings header = written;
  const Role types{"int long float double boolean byte short char string"};
  for (std::string& heading : header) {
    const std::size_t colon = heading.rfind(':');
    if (colon != std::string::npos && types.is_named(heading.substr(colon + 1)))
      heading.resize(colon);
  }
  EdgeTable edges = has_edges
                        ? table_under(first, header, start, end)
                        : table_under(first, header, Table::absent, Table::absent, header.size());
  if (has_edges) edges.relations = {keyword(":TYPE")};
  edges.id = id;
  edges.name = has_edges ? Table::absent : name_column(header, reading);
  edges.start_space = space_of(start);
  edges.end_space = space_of(end);
  edges.id_space = space_of(id);
  return edges;
}

/// `apoc.export.csv` writes the nodes' columns and then the edges', and each row fills one half.
std::optional<EdgeTable> neo4j_apoc(const FirstRows& first, const recipe::Reading& reading) {
  const Headings& header = first.rows[0];
  const std::size_t start = column_headed(header, "_start");
  const std::size_t end = column_headed(header, "_end");
  if (start == Table::absent || end == Table::absent) return std::nullopt;
  EdgeTable edges = table_under(first, header, start, end, start);
  edges.relations = {column_headed(header, "_type")};
  edges.id = column_headed(header, "_id");
  edges.name = name_column({header.begin(), header.begin() + static_cast<Index>(start)}, reading);
  return edges;
}

/// Only the index tells PrimeKG's nodes apart: ids repeat between its sources, and names too.
std::optional<EdgeTable> prime_kg(const FirstRows& first, const recipe::Reading& /*reading*/) {
  const Headings& header = first.rows[0];
  const auto at = [&](std::string_view name) { return column_headed(header, name); };
  if (at("node_index") != Table::absent && at("node_name") != Table::absent) {
    EdgeTable nodes = table_under(first, header, Table::absent, Table::absent, header.size());
    nodes.id = at("node_index");
    nodes.name = at("node_name");
    return nodes;
  }
  if (at("x_index") == Table::absent || at("y_index") == Table::absent) return std::nullopt;
  EdgeTable edges = table_under(first, header, at("x_index"), at("y_index"));
  edges.relations = {at("relation")};
  edges.start_name = at("x_name");
  edges.end_name = at("y_name");
  return edges;
}

/// Gephi's `Type` is an edge's direction, and its `Label` is often empty.
std::optional<EdgeTable> gephi(const FirstRows& first, const recipe::Reading& /*reading*/) {
  const Headings& header = first.rows[0];
  const auto at = [&](std::string_view name) { return column_headed(header, name); };
  const auto holds_only = [&](std::string_view name, auto fits) {
    return at(name) != Table::absent &&
           std::ranges::all_of(column_below(first.rows, at(name)), fits);
  };
  if (at("source") == Table::absent || at("target") == Table::absent) {
    const Role not_of_nodes{
        "text body content contents abstract start end head tail subject object "
        "node1 node2 from to"};
    if (header[0] != "Id" || header[1] != "Label" || holds_only("label", is_mark_or_none) ||
        std::ranges::any_of(header, [&](const auto& each) { return not_of_nodes.is_named(each); }))
      return std::nullopt;
    EdgeTable nodes = table_under(first, header, Table::absent, Table::absent, header.size());
    nodes.id = 0;
    nodes.name = 1;
    return nodes;
  }
  const auto is_direction = [](const std::string& value) {
    return Role{"directed undirected mixed mutual"}.is_named(value);
  };
  const bool has_empty_label = at("type") == Table::absent &&
                               std::ranges::count(header, "Label") > 0 &&
                               std::ranges::count(column_below(first.rows, at("label")), "") > 0;
  if (first.rows.size() < 2 || !(has_empty_label || holds_only("type", is_direction)))
    return std::nullopt;
  EdgeTable edges = table_under(first, header, at("source"), at("target"));
  const std::size_t own = column_where(header, [](const std::string& heading) {
    return triple_schema()[1].is_named(heading) && !Role{"type label"}.is_named(heading);
  });
  const bool label_marks = are_yes_and_no(column_below(first.rows, at("label")));
  edges.relations = {own, label_marks ? Table::absent : at("label"), at("kind")};
  return edges;
}

std::unique_ptr<Parser> open_graph_export(const Opening& opening) {
  std::optional<EdgeTable> edges = graph_export(opening);
  if (!edges)
    fail("{}:1: expected a header of Neo4j's, Gephi's or PrimeKG's; check --format",
         opening.head.path);
  return edge_parser(opening, std::move(edges.value()));
}

bool is_graph_export(const Opening& opening) { return graph_export(opening).has_value(); }

}  // namespace

std::optional<EdgeTable> graph_export(const Opening& opening) {
  if (!opening.reading.columns.empty() || opening.has_header() == false) return std::nullopt;
  const FirstRows first(opening.head);
  if (first.rows.empty() || first.separator == ' ') return std::nullopt;
  for (const auto publisher : {neo4j_import, neo4j_apoc, prime_kg, gephi}) {
    if (std::optional<EdgeTable> edges = publisher(first, opening.reading)) return edges;
  }
  return std::nullopt;
}

const Format formats::graph_export{"graph-export neo4j gephi primekg", is_graph_export,
                                   open_graph_export, "separator first-row"};

}  // namespace blendspace::input
