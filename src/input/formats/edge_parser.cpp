#include "input/formats/table_parser.hpp"

#include <algorithm>
#include <array>

#include "input/formats/rdf.hpp"

namespace blendspace::input {
namespace {

class EdgeParser : public TableParser {
 public:
  EdgeParser(const Opening& opening, const EdgeTable& edges, model::Content kind)
      : TableParser(opening, with_roles(edges), kind),
        edges_(edges),
        verdict_(table, opening.head, edge_weight, !opening.reading.columns.empty(),
                 edges_.first_edge_column),
        literals_(opening.reading.literals),
        has_terms_(holds_rdf_terms(opening.head, table)) {
    if (has_terms_) table.keep_quotes();
    layout = table.describe(opening.head);
    if (table.position(edge_start) != Table::absent && edges_.relations.empty())
      layout += fmt::format("; the relation is called '{}'", unnamed_relation);
    if (!table.header().empty())
      header = edges_.relations.empty() && table.has_usual_order() ? Header::usual_order
                                                                   : Header::own_order;
  }

  void parse(std::string_view line, Index number, Sink& sink) override {
    TableParser::parse(table.separator() == ' ' ? without_dictionary(line, plain_line_) : line,
                       number, sink);
  }

 private:
  void read_row(Sink& sink) override {
    if (edges_.id != Table::absent && table.field(edge_start).empty()) return give_node(sink);
    const std::optional<double> weight = verdict_.read(table).signed_weight();
    if (!weight) return sink.filtered(FilterReason::unmarked);
    if (has_terms_)
      return give_statement(sink, literals_, rdf_term(table.field(edge_start), texts_[0]),
                            relation(), rdf_term(table.field(edge_end), texts_[1]), weight.value());
    const std::string_view start = in_space(edges_.start_space, table.field(edge_start), texts_[0]);
    const std::string_view end = in_space(edges_.end_space, table.field(edge_end), texts_[1]);
    sink.assertion(start, relation(), end, weight.value());
    for (const auto& [id, column] : {std::pair(start, edges_.start_name), {end, edges_.end_name}}) {
      if (!table.field_at(column).empty()) sink.name(id, table.field_at(column));
    }
  }

  static Table with_roles(EdgeTable edges) {
    for (const std::size_t column : edges.relations)
      edges.table.add_role({"relation", false}, column);
    for (const auto& [role, column] : {std::pair("start's name", edges.start_name),
                                       {"end's name", edges.end_name},
                                       {"a node's id", edges.id},
                                       {"its name", edges.name}}) {
      if (column != Table::absent) edges.table.add_role({.required = false, .shown = role}, column);
    }
    return edges.table;
  }

  static std::string_view in_space(const std::string& space, std::string_view id,
                                   std::string& joined) {
    return space.empty() || id.empty() ? id : joined.assign(space).append(id);
  }

  std::string_view relation() const {
    for (const std::size_t column : edges_.relations) {
      if (!table.field_at(column).empty()) return table.field_at(column);
    }
    return unnamed_relation;
  }

  void give_node(Sink& sink) {
    const std::string_view id = in_space(edges_.id_space, table.field_at(edges_.id), texts_[0]);
    const std::string_view name = table.field_at(edges_.name);
    if (name.empty()) return sink.filtered(FilterReason::blank_field);
    if (content == model::Content::cells) return sink.cell(id, name, 1);
    sink.name(id, name);
    sink.filtered(FilterReason::name);
  }

  EdgeColumns edges_;
  TableVerdict verdict_;
  recipe::Literals literals_;
  bool has_terms_;
  std::array<std::string, 2> texts_;
  std::string plain_line_;
};

}  // namespace

std::size_t weight_column(const std::vector<std::string>& header, std::size_t first) {
  const auto best = edge_schema()[edge_weight].column_in(std::span(header).subspan(first));
  return best ? first + best.value() : Table::absent;
}

std::string_view without_dictionary(std::string_view line, std::string& shortened) {
  constexpr std::string_view weighted = " {'weight': ";
  if (line.ends_with(" {}")) return line.substr(0, line.rfind(' '));
  const std::size_t at = line.ends_with('}') ? line.find(weighted) : std::string_view::npos;
  if (at == std::string_view::npos) return line;
  shortened.assign(line.substr(0, at + 1)).append(line.substr(at + weighted.size())).pop_back();
  return shortened;
}

std::unique_ptr<Parser> edge_parser(const Opening& opening, EdgeTable edges, bool names_alone) {
  std::erase(edges.relations, Table::absent);
  return std::make_unique<EdgeParser>(
      opening, edges, names_alone ? model::Content::cells : model::Content::assertions);
}

}  // namespace blendspace::input
