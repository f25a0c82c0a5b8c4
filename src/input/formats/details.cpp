// The files of --descriptions and --attributes. Each is a table, or JSON lines or RDF, which their
// own readers parse.

#include "input/formats/table_parser.hpp"
#include "input/quantities.hpp"

namespace blendspace::input {
namespace {

constexpr Role described_role{
    .names = "label concept id entity entityid subject node item iri uri key word term name start",
    .shown = "label"};

const Schema description_schema{
    described_role,
    {"text description definition gloss abstract comment summary desc body content name label"}};

const Schema attribute_schema{described_role,
                              {"attribute property predicate relation field variable key"},
                              {"value number date val amount object end"}};

class DescriptionRowParser : public TableParser {
 public:
  explicit DescriptionRowParser(const Opening& opening)
      : TableParser(opening, description_schema, model::Content::assertions, opening.has_header()),
        name_role_(table.add_role({"name title", false})) {
    layout = table.describe(opening.head);
  }

 private:
  void read_row(Sink& sink) override {
    const std::string text = titled(table.field(name_role_), table.field(1));
    text.empty() ? sink.filtered(FilterReason::blank_field)
                 : sink.description({table.field(0)}, {text});
  }

  std::size_t name_role_;
};

class AttributeRowParser : public TableParser {
 public:
  explicit AttributeRowParser(const Opening& opening)
      : TableParser(opening, attribute_schema, model::Content::assertions, opening.has_header()) {
    const std::vector<std::vector<std::string>> columns = table.first_columns(opening.head);
    if (table.position(value_role) >= columns.size()) return;
    for (const std::string& value : columns[table.position(value_role)]) style_.observe(value);
  }

 private:
  static constexpr std::size_t value_role = 2;

  void read_row(Sink& sink) override {
    const std::optional<Quantity> value = style_.parse(table.field(value_role));
    value ? sink.attribute({table.field(0)}, table.field(1), *value)
          : sink.filtered(FilterReason::blank_field);
  }

  QuantityStyle style_;
};

/// Takes documents and statements for details.
class DetailSink : public Sink {
 public:
  DetailSink(Sink& sink, bool describes) : sink_(sink), describes_(describes) {}

  void assertion(std::string_view start, std::string_view relation, std::string_view end,
                 double /*weight*/, std::string_view /*language*/) override {
    if (describes_) return sink_.description({start}, {end});
    give({start}, relation, QuantityStyle().parse(end));
  }
  void statement(const Term& start, std::string_view relation, const Term& end,
                 double /*weight*/) override {
    if (describes_ && end.kind == Term::Kind::literal && end.datatype.empty())
      return sink_.description(start, end);
    if (!describes_ && is_quantity(end)) return give(start, relation, quantity_of(end));
    sink_.filtered(FilterReason::relation);
  }
  void document(std::string_view id, std::string_view text,
                std::span<const std::string> /*categories*/) override {
    if (!describes_) refuse();
    sink_.description({id}, {text});
  }
  void cell(std::string_view /*row*/, std::string_view /*column*/, double /*value*/) override {
    refuse();
  }
  void filtered(FilterReason why) override { sink_.filtered(why); }

 private:
  [[noreturn]] static void refuse() {
    throw BadLine("expected a label, an attribute and a number; give a table of those");
  }
  void give(const Term& about, std::string_view name, std::optional<Quantity> value) {
    value ? sink_.attribute(about, name, *value) : sink_.filtered(FilterReason::blank_field);
  }

  Sink& sink_;
  bool describes_;
};

/// Runs another format's parser, and gives what it finds as details.
class DetailParser : public Parser {
 public:
  DetailParser(std::unique_ptr<Parser> inner, bool describes)
      : Parser(*inner), inner_(std::move(inner)), describes_(describes) {
    content = model::Content::assertions;
    has_text = false;
  }

  void parse(std::string_view line, Index number, Sink& sink) override {
    DetailSink details(sink, describes_);
    inner_->parse(line, number, details);
  }
  void finish(Share share, Sink& sink) override {
    DetailSink details(sink, describes_);
    inner_->go_on = go_on;
    inner_->finish(share, details);
  }

 private:
  std::unique_ptr<Parser> inner_;
  bool describes_;
};

template <class RowParser>
std::unique_ptr<Parser> open_details(const Opening& opening) {
  constexpr bool describes = std::is_same_v<RowParser, DescriptionRowParser>;
  recipe::Reading with_literals = opening.reading;
  with_literals.literals = recipe::Literals::keep;
  for (const Format* format :
       {&formats::rdf_xml, &formats::json_lines, &formats::turtle, &formats::ntriples}) {
    if (opening.head.frame != nullptr || !format->recognises(opening)) continue;
    auto inner = format->open({opening.head, with_literals, opening.numbering, opening.short_name,
                               opening.may_share_turtle, opening.name});
    if (inner->numbers_items)
      fail("{} does not say which concept each text is about; give each object an \"id\"",
           opening.head.path);
    return std::make_unique<DetailParser>(std::move(inner), describes);
  }
  return std::make_unique<RowParser>(opening);
}

}  // namespace

const Format formats::descriptions{recipe::descriptions_format, nullptr,
                                   open_details<DescriptionRowParser>,
                                   "columns separator first-row"};
const Format formats::attributes{recipe::attributes_format, nullptr,
                                 open_details<AttributeRowParser>, "columns separator first-row"};

}  // namespace blendspace::input
