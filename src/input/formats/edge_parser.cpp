#include "input/formats/edge_parser.hpp"

#include <algorithm>
#include <array>

#include "core/strings.hpp"
#include "input/formats/rdf_terms.hpp"
#include "input/verdict.hpp"

namespace blendspace::input {
namespace {

class EdgeParser : public Parser {
 public:
  EdgeParser(const Opening& opening, EdgeTable edges, bool names_alone)
      : edges_(with_roles(std::move(edges))),
        verdict_(edges_.table, opening.head, edge_weight, !opening.reading.columns.empty(),
                 edges_.first_edge_column),
        literals_(opening.reading.literals),
        has_terms_(holds_rdf_terms(opening.head, edges_.table)) {
    Table& table = edges_.table;
    if (names_alone) content = model::Content::cells;
    if (has_terms_) table.keep_quotes();
    preamble = table.preamble();
    rules = table.line_rules();
    layout = table.describe();
    if (has_edges() && edges_.relations.empty())
      layout += fmt::format("; the relation is called '{}'", unnamed_relation);
    const bool is_plain = edges_.relations.empty() && table.has_usual_order();
    if (!table.header().empty()) {
      header = is_plain ? Header::usual_order : Header::own_order;
    } else if (opening.reading.columns.empty()) {
      header = Header::none;
    }
  }

  void parse(std::string_view line, Index /*number*/, Sink& sink) override {
    Table& table = edges_.table;
    if (table.separator() == ' ') line = without_dictionary(line, plain_line_);
    if (!table.parse(line)) {
      if (table.could_be_row(line)) sink.filtered(Filter::comment);
      return;
    }
    if (edges_.id != Table::absent && table.field(edge_start).empty()) return give_node(sink);
    const std::optional<double> weight = verdict_.read(table).signed_weight();
    if (!weight) return sink.filtered(Filter::unmarked);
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

 private:
  static EdgeTable with_roles(EdgeTable edges) {
    std::erase(edges.relations, Table::absent);
    for (const std::size_t column : edges.relations)
      edges.table.add_role({"relation", false}, column);
    for (const auto& [role, column] : {std::pair("start's name", edges.start_name),
                                       {"end's name", edges.end_name},
                                       {"a node's id", edges.id},
                                       {"its name", edges.name}}) {
      if (column != Table::absent) edges.table.add_role({.required = false, .shown = role}, column);
    }
    return edges;
  }

  static std::string_view in_space(const std::string& space, std::string_view id,
                                   std::string& joined) {
    return space.empty() || id.empty() ? id : joined.assign(space).append(id);
  }

  bool has_edges() const { return edges_.table.position(edge_start) != Table::absent; }

  std::string_view relation() const {
    for (const std::size_t column : edges_.relations) {
      if (!edges_.table.field_at(column).empty()) return edges_.table.field_at(column);
    }
    return unnamed_relation;
  }

  void give_node(Sink& sink) {
    const std::string_view id =
        in_space(edges_.id_space, edges_.table.field_at(edges_.id), texts_[0]);
    const std::string_view name = edges_.table.field_at(edges_.name);
    if (name.empty()) return sink.filtered(Filter::blank_field);
    if (content == model::Content::cells) return sink.cell(id, name, 1);
    sink.name(id, name);
    sink.filtered(Filter::name);
  }

  EdgeTable edges_;
  TableVerdict verdict_;
  recipe::Literals literals_;
  bool has_terms_;
  std::array<std::string, 2> texts_;
  std::string plain_line_;
};

}  // namespace

const Schema& edge_schema() {
  static const Schema schema{
      {"start source from src head left subject node1 sourceid fromid startid fromnodeid fromnode "
       "sourcenode child u"},
      {"end target to dst destination tail right object node2 targetid toid endid tonodeid tonode "
       "targetnode parent v"},
      {"weight combinedscore score confidence strength probability prob similarity w value count "
       "frequency",
       false, true}};
  return schema;
}

std::size_t weight_column(const std::vector<std::string>& header, std::size_t first) {
  const Role& weights = edge_schema()[edge_weight];
  const std::span rest = std::span(header).subspan(first);
  const auto best = std::ranges::min_element(
      rest, {}, [&](const std::string& heading) { return weights.rank_of(heading); });
  return best != rest.end() && weights.is_named(*best) ? first + (best - rest.begin())
                                                       : Table::absent;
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
  return std::make_unique<EdgeParser>(opening, std::move(edges), names_alone);
}

}  // namespace blendspace::input
