#include <algorithm>
#include <set>

#include "input/formats/table_parser.hpp"
#include "model/category_tree.hpp"

namespace blendspace::input {
namespace {

const Schema cell_schema{{"row rows i from source left start id"},
                         {"column col columns j to target right end name label"},
                         {"value val weight count score rating x", false, true}};

const Schema document_schema{{"id docid documentid doc document docno name key"},
                             {"text body content contents abstract"},
                             {"labels label categories category class topics", false}};

bool has_ratings(const Opening& opening) {
  return opening.reading.columns.empty() && Table::has_header_for(opening.head, rating_schema());
}

class CellParser : public TableParser {
 public:
  explicit CellParser(const Opening& opening)
      : TableParser(opening, has_ratings(opening) ? rating_schema() : cell_schema,
                    model::Content::cells, has_header(opening)) {}

 private:
  void read_row(Sink& sink) override { sink.cell(table.field(0), table.field(1), table.number(2)); }

  /// Words above a row and a column of numbers are their headings, whatever they say.
  static std::optional<bool> has_header(const Opening& opening) {
    if (opening.has_header() || words_above_numbers(first_rows(opening.head)) < 2)
      return opening.has_header();
    return true;
  }
};

class DocumentRowParser : public TableParser {
 public:
  explicit DocumentRowParser(const Opening& opening)
      : TableParser(opening, document_schema, model::Content::documents, opening.has_header()),
        // With --columns, the user has said all that is to be read.
        title_role_(
            table.add_role({opening.reading.columns.empty() ? "title headline" : "-", false})) {
    has_text = true;
    layout = table.describe(opening.head);
  }

 private:
  void read_row(Sink& sink) override {
    std::vector<std::string> categories;
    if (!table.field(2).empty())
      categories.push_back(model::list_mark + std::string(table.field(2)));
    sink.titled_document(table.field(0), table.field(title_role_), table.field(1), categories);
  }

  std::size_t title_role_;
};

/// A table of nodes serves as a file of ids and names.
std::unique_ptr<Parser> open_cells(const Opening& opening) {
  std::optional<EdgeTable> nodes = graph_export(opening);
  if (nodes && nodes.value().name != Table::absent)
    return edge_parser(opening, std::move(nodes.value()), true);
  return std::make_unique<CellParser>(opening);
}

bool has_cells(const Opening& opening) {
  return Table::has_header_for(opening.head, plain_cell_schema()) || has_ratings(opening);
}

bool has_document_rows(const Opening& opening) {
  const std::size_t named = opening.reading.columns.size();
  if (named > 0)
    return named == 2 || (named == 3 && document_schema[1].is_named(opening.reading.columns[1]));
  if (Table::has_header_for(opening.head, triple_schema()) || has_edge_header(opening))
    return false;
  if (Table::has_header_for(opening.head, document_schema)) return true;
  if (guess_separator(opening.head, 2) != '\t' && opening.head.extension != ".csv") return false;
  const TextRows rows = first_rows(opening.head);
  constexpr std::size_t longest_word = 24;
  const auto is_text = [](const auto& row) {
    return row[1].find(' ') != std::string::npos ||
           (row[1].size() > longest_word && row[1].find("://") == std::string::npos);
  };
  std::set<std::string_view> ids;
  for (const auto& row : rows) ids.insert(row[0]);
  // No text is another document's id, as an edge's end is another's start.
  const auto is_edge = [&](const auto& row) {
    return row[1] != row[0] && ids.contains(row[1]) && is_text(row);
  };
  if (std::ranges::any_of(rows, is_edge)) return false;
  return std::ranges::all_of(rows, [](const auto& row) { return row.size() == 2; }) &&
         2 * std::ranges::count_if(rows, is_text) > std::ssize(rows);
}

}  // namespace

const Format formats::cells{"cells", has_cells, open_cells,
                            "columns separator first-row transpose"};
const Format formats::documents{"documents docs", has_document_rows, make_parser<DocumentRowParser>,
                                "columns separator first-row"};

}  // namespace blendspace::input
