#include <algorithm>

#include "core/strings.hpp"
#include "ingest/format.hpp"
#include "input/table.hpp"

namespace blendspace::ingest {
namespace {

using input::Table;

const input::Schema cell_schema{{"row rows i from source left start id"},
                                {"column col columns j to target right end name label"},
                                {"value val weight count score rating x", false, true}};
const input::Schema document_schema{{"id docid documentid doc document docno name key"},
                                    {"text body content contents abstract"},
                                    {"labels label categories category class topics", false}};

/// The rows of the head that have two fields or more.
std::vector<std::vector<std::string>> first_rows(const input::Head& head) {
  input::FieldSplitter splitter(input::guess_separator(head, 2));
  std::vector<std::vector<std::string>> rows;
  for (const std::string& line : head.lines) {
    if (auto fields = input::fields_or_none(splitter, line);
        fields.size() > 1 && !line.starts_with('#'))
      rows.push_back(std::move(fields));
  }
  return rows;
}

class DelimitedParser : public Parser {
 protected:
  DelimitedParser(const Opening& opening, const input::Schema& schema, model::Content kind)
      : table(opening.head, schema, opening.reading.columns) {
    content = kind;
    preamble = table.preamble();
    rules = table.line_rules();
  }
  Table table;
};

class TripleParser : public DelimitedParser {
 public:
  explicit TripleParser(const Opening& opening)
      : DelimitedParser(opening, input::triple_schema(), model::Content::assertions) {
    const auto rows = first_rows(opening.head);
    is_kgtk_ = preamble > 0 && opening.head.lines[preamble - 1].find("node1") != std::string::npos;
    const auto is_cell = [](const auto& row) {
      return row.size() == 3 && parse_number(row[2]) &&
             parse_number(row[1]).has_value() == parse_number(row[0]).has_value();
    };
    if (opening.reading.format == "auto" && preamble == 0 && rows.size() > 1 &&
        std::ranges::all_of(rows, is_cell)) {
      warning = opening.head.path +
                " is read as triples, although each line ends in a number; for row, column and "
                "value add --format cells";
    }
  }

  void parse(std::string_view line, Index /*number*/, Sink& sink) override {
    if (!table.parse(line)) return;
    std::string_view end = table.field(2);
    // KGTK lets an edge's value be unknown.
    if (is_kgtk_ && end.empty()) return sink.filtered();
    std::string_view language;
    // KGTK writes a string with a language as 'text'@en.
    if (const std::size_t mark = is_kgtk_ && end.starts_with('\'') ? end.rfind("'@") : 0;
        mark != 0 && mark != std::string_view::npos) {
      language = end.substr(mark + 2);
      unescaped_.clear();
      for (std::size_t i = 1; i < mark; ++i)
        unescaped_ += end[end[i] == '\\' && i + 1 < mark ? ++i : i];
      end = unescaped_;
    }
    sink.assertion(table.field(0), table.field(1), end, table.number(3), language);
  }

 private:
  bool is_kgtk_ = false;
  std::string unescaped_;
};

class CellParser : public DelimitedParser {
 public:
  explicit CellParser(const Opening& opening)
      : DelimitedParser(opening, cell_schema, model::Content::cells) {}
  void parse(std::string_view line, Index /*number*/, Sink& sink) override {
    if (table.parse(line)) sink.cell(table.field(0), table.field(1), table.number(2));
  }
};

class DocumentRowParser : public DelimitedParser {
 public:
  explicit DocumentRowParser(const Opening& opening)
      : DelimitedParser(opening, document_schema, model::Content::documents) {
    has_text = true;
  }
  void parse(std::string_view line, Index /*number*/, Sink& sink) override {
    if (!table.parse(line)) return;
    std::string listed(table.field(2));
    std::ranges::replace_if(
        listed, [](char c) { return c == ';' || c == '|'; }, ',');
    sink.document(table.field(0), table.field(1), recipe::detail::parse_list(listed));
  }
};

bool has_triples(const Opening& opening) {
  const input::Head& head = opening.head;
  if (Table::has_header_for(head, input::triple_schema()) || !opening.reading.columns.empty())
    return true;
  const char separator = input::guess_separator(head, 3);
  if (separator == 0 || separator == '\t' || head.extension == ".csv") return separator != 0;
  // Prose has commas too, but not equally many on every line.
  const auto rows = first_rows(head);
  const auto filled = std::ranges::count_if(
      head.lines, [](const std::string& line) { return !trimmed(line).empty() && line[0] != '#'; });
  return 10 * std::ranges::count_if(rows,
                                    [](const auto& row) {
                                      return (row.size() == 3 || row.size() == 4) &&
                                             words_of(row[1]).size() == 1;
                                    }) >=
         7 * filled;
}

bool has_cells(const Opening& opening) {
  return Table::has_header_for(opening.head, {{"row rows"}, {"column col columns"}});
}

bool has_document_rows(const Opening& opening) {
  const std::size_t named = opening.reading.columns.size();
  if (named > 0)
    return named == 2 || (named == 3 && document_schema[1].rank_of(opening.reading.columns[1]) !=
                                            std::string::npos);
  if (Table::has_header_for(opening.head, input::triple_schema())) return false;
  if (Table::has_header_for(opening.head, document_schema)) return true;
  if (input::guess_separator(opening.head, 2) != '\t' && opening.head.extension != ".csv")
    return false;
  const auto rows = first_rows(opening.head);
  const auto is_text = [](const auto& row) {
    return row[1].find(' ') != std::string::npos || row[1].size() > 24;
  };
  return std::ranges::all_of(rows, [](const auto& row) { return row.size() == 2; }) &&
         2 * std::ranges::count_if(rows, is_text) > std::ssize(rows);
}

}  // namespace

const Format formats::triples{"triples tsv csv kgtk", has_triples, make_parser<TripleParser>};
const Format formats::cells{"cells", has_cells, make_parser<CellParser>};
const Format formats::documents{"documents docs", has_document_rows,
                                make_parser<DocumentRowParser>};

}  // namespace blendspace::ingest
