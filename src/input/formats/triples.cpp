#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <set>

#include "core/strings.hpp"
#include "input/formats/rdf.hpp"
#include "input/formats/table_parser.hpp"
#include "input/table.hpp"
#include "text/labels.hpp"

namespace blendspace::input {
namespace {

enum TripleRole : std::size_t { start_role, relation_role, end_role, weight_role };

/// Whether a first row that was not recognised as a header may well be one.
bool may_be_header(const TextRows& rows) {
  if (rows.size() < 2 || rows[0].size() < 3) return false;
  const std::vector<std::string>& first = rows[0];
  if (first.size() > 3 && NumberStyle::looks_numeric(first[3])) return false;
  if (std::ranges::any_of(first, [&](const std::string& word) { return recurs_below(rows, word); }))
    return false;
  const Schema& schema = triple_schema();
  const auto names = [&](TripleRole role, std::size_t column) {
    return first[column].size() > 1 && schema[role].is_named(first[column]);
  };
  // `head PartOf tail` is an assertion, and `source kind target` is not: headings are spelt alike.
  const auto is_capital = [&](std::size_t j) {
    return std::isupper(static_cast<unsigned char>(first[j][0])) != 0;
  };
  const bool has_known_headings =
      (names(start_role, 0) && names(end_role, 2)) || lower_ascii(first[0]) == "id";
  if (has_known_headings && is_capital(0) == is_capital(1)) return true;
  return words_above_numbers(rows) >= (names(weight_role, 2) || rows.size() > first.size() ? 1 : 2);
}

[[noreturn]] void refuse_first_row(const Opening& opening, const std::vector<std::string>& row) {
  const bool is_in_place = !opening.reading.columns.empty() || row.size() <= triple_schema().size();
  fail(
      "{}: the first row, '{}', could be a header or an assertion. {}. For two nodes and a weight "
      "add --format edges, and for row, column and value --format cells",
      opening.head.path, text::excerpt(join(row, ", ")),
      is_in_place ? "If the columns are start, relation and end, in that order, say which with "
                    "--first-row header or --first-row data; if not, name those with --columns"
                  : "Name the columns of the start, the relation and the end with --columns");
}

/// The middle of a triple repeats. That of a weighted edge or of a cell hardly does.
void refuse_pairs_with_numbers(const Head& head, const TextRows& rows) {
  constexpr std::size_t least_rows = 20;
  std::set<std::string_view> middles;
  std::set<std::string_view> ends;
  for (const auto& row : rows) {
    middles.insert(row[1]);
    ends.insert(row[2]);
  }
  const bool has_ids = parse_number(rows[0][1]).has_value();
  if (rows.size() >= least_rows && 2 * middles.size() > (has_ids ? 4 * ends.size() : rows.size()))
    fail(
        "{}: rows such as '{}' end in a number, and their middles seldom repeat; say what they are "
        "with --format edges (two nodes and a weight), --format cells (row, column and value), or "
        "--format triples with --columns for the start, the relation and the end",
        head.path, text::excerpt(join(rows[0], ", ")));
}

/// What a file without a header may hold in place of start, relation, end and weight.
std::vector<std::string> doubts_about_columns(const Opening& opening, const TextRows& rows) {
  const std::string& path = opening.head.path;
  if (rows.size() < 2) return {};
  const auto is_cell = [](const auto& row) {
    return row.size() == 3 && parse_number(row[2]) &&
           parse_number(row[1]).has_value() == parse_number(row[0]).has_value();
  };
  if (opening.reading.format == "auto" && std::ranges::all_of(rows, is_cell)) {
    refuse_pairs_with_numbers(opening.head, rows);
    return {path +
            " is read as triples, although each line ends in a number; for row, column and value "
            "add --format cells, and for weighted edges --format edges"};
  }

  const std::vector<double> starts = numbers_in_column(rows, 0);
  const std::vector<double> weights = numbers_in_column(rows, 3);
  const auto skips = [](double a, double b) { return b != a + 1; };
  if (!weights.empty() && !starts.empty() && starts[0] <= 1 &&
      std::ranges::adjacent_find(starts, skips) == starts.end())
    return {path +
            ": column 1 counts the rows as an index does, but is read as the start, and column 4 "
            "as the weight; if it is an index, add --columns 2,3,4"};

  constexpr double first_year = 1000;
  const auto is_whole = [](double x) { return x == std::floor(x); };
  const bool look_like_times =
      !weights.empty() && std::ranges::all_of(weights, is_whole) &&
      std::ranges::max(weights) >= first_year &&
      (std::ranges::is_sorted(weights) || std::ranges::min(weights) >= first_year);
  if (look_like_times)
    return {path +
            ": column 4 looks like times, but is read as the weight; if it is not one, add "
            "--columns 1,2,3"};
  return {};
}

bool is_web_address(std::string_view text) {
  return text.substr(text.starts_with('<') ? 1 : 0).starts_with("http") &&
         text.find("://") != std::string_view::npos;
}

/// The header of a SPARQL query's results names its variables, whatever they are called.
std::optional<bool> has_triple_header(const Opening& opening) {
  const TextRows rows = first_rows(opening.head);
  if (opening.has_header() || rows.empty() || Table::has_header_for(opening.head, triple_schema()))
    return opening.has_header();
  const auto are_addresses = [&](std::size_t j) {
    return rows.size() > 1 && std::ranges::all_of(column_below(rows, j), is_web_address);
  };
  if (!names_variables(rows[0]) &&
      !(are_addresses(0) && std::ranges::none_of(rows[0], [](const auto& word) {
          return word.find_first_of(":/ ") != std::string::npos;
        })))
    return std::nullopt;
  if (opening.reading.columns.empty() && (rows[0].size() != 3 || !are_addresses(1)))
    fail(
        "{}: cannot tell which of '{}' are the start, the relation and the end; name those with "
        "--columns, or name two with --format edges --columns",
        opening.head.path, text::excerpt(join(rows[0], ", ")));
  return true;
}

/// `complete` prints a score, which may be negative for a likely row, and then a confidence. The
/// latter is the weight.
Table triple_table(const Opening& opening) {
  if (has_edge_header(opening))
    fail("{}: its header names two ends and no relation; read it with --format edges",
         opening.head.path);
  const FirstRows first(opening.head);
  const TextRows& rows = first.rows;
  std::vector<std::string> own_header{"start", "relation", "end", "score", "confidence"};
  if (!rows.empty() && rows[0].size() >= own_header.size() + 2)
    own_header.insert(own_header.end(), {"start_id", "end_id"});
  const auto is_completion = [&](const std::vector<std::string>& row) {
    return row.size() == own_header.size() && parse_number(row[3]) && parse_number(row[4]) >= 0 &&
           parse_number(row[4]) <= 1;
  };
  const auto has_bit = [](const auto& row) { return parse_integer(row[4]).has_value(); };
  if (opening.reading.columns.empty() && !rows.empty()) {
    const std::vector<std::size_t> positions{0, 1, 2, 4};
    std::vector<std::string> headings = rows[0];
    std::erase(headings, "evidence");
    if (headings == own_header)
      return {triple_schema(), {first.separator, first.line + 1, rows[0], positions}};
    if (first.separator == '\t' && std::ranges::all_of(rows, is_completion) &&
        !std::ranges::all_of(rows, has_bit))
      return {triple_schema(), {'\t', 0, {}, positions, own_header.size()}};
  }
  return {opening.head, triple_schema(), opening.reading.columns, has_triple_header(opening)};
}

class TripleParser : public TableParser {
 public:
  explicit TripleParser(const Opening& opening)
      : TableParser(opening, triple_table(opening), model::Content::assertions),
        verdict_(table, opening.head, weight_role, !opening.reading.columns.empty()),
        literals_(opening.reading.literals),
        has_terms_(holds_rdf_terms(opening.head, table)) {
    is_kgtk_ = std::ranges::count(table.header(), "node1", lower_ascii) > 0 ||
               lower_ascii(opening.reading.format) == "kgtk";
    // Quotes round the headings are a spreadsheet's, and so are the outer ones below them.
    const bool quotes_all = preamble > 0 && opening.head.lines[preamble - 1].starts_with('"');
    if (is_kgtk_ && table.separator() == '\t' && !quotes_all) table.keep_quotes();
    if (has_terms_) table.keep_quotes();
    layout = table.describe(opening.head) + (has_terms_ ? "; values as in RDF"
                                             : is_kgtk_ ? "; values as in KGTK"
                                                        : "");
    if (!table.header().empty() || opening.head.frame != nullptr) return;
    Head split_alike = opening.head;
    split_alike.separator = table.separator();
    const TextRows rows = first_rows(split_alike);
    if (!opening.has_header() && may_be_header(rows)) refuse_first_row(opening, rows[0]);
    if (opening.reading.columns.empty()) warnings = doubts_about_columns(opening, rows);
  }

 private:
  void read_row(Sink& sink) override {
    const std::optional<double> weight = verdict_.read(table).signed_weight();
    if (!weight) return sink.filtered(FilterReason::unmarked);
    if (has_terms_) return parse_terms(weight.value(), sink);
    if (is_kgtk_) return parse_kgtk(weight.value(), sink);
    // SSSOM's way to say that a term has no partner.
    if (table.field(start_role) == no_term || table.field(end_role) == no_term)
      return sink.filtered(FilterReason::blank_field);
    sink.assertion(table.field(start_role), table.field(relation_role), table.field(end_role),
                   weight.value());
  }

  static constexpr std::string_view no_term = "sssom:NoTermFound";

  void parse_terms(double weight, Sink& sink) {
    const auto term = [&](TripleRole role) {
      return rdf_term(table.field(role), unescaped_.at(role));
    };
    give_statement(sink, literals_, term(start_role), term(relation_role).text, term(end_role),
                   weight);
  }

  void parse_kgtk(double weight, Sink& sink) {
    const Term start = kgtk_term(table.field(start_role), unescaped_[start_role]);
    const Term relation = kgtk_term(table.field(relation_role), unescaped_[relation_role]);
    const Term end = kgtk_term(table.field(end_role), unescaped_[end_role]);
    // KGTK lets any of the three be unknown.
    if (start.text.empty() || relation.text.empty() || end.text.empty())
      return sink.filtered(FilterReason::blank_field);
    if (literals_ == recipe::Literals::drop && end.kind == Term::Kind::literal)
      return sink.filtered(FilterReason::literal);
    sink.statement(start, relation.text, end, weight);
  }

  TableVerdict verdict_;
  recipe::Literals literals_;
  bool has_terms_;
  bool is_kgtk_ = false;
  std::array<std::string, 3> unescaped_;
};

/// The count of the triples, and then the numbers of a head, a tail and a relation on each line.
class OpenKeParser : public Parser {
 public:
  explicit OpenKeParser(const Opening& opening) {
    const std::vector<std::string>& lines = opening.head.lines;
    preamble = std::ranges::find_if_not(lines, Head::is_remark) - lines.begin() + 1;
    declared_records = parse_integer(opening.head.first_content()).value_or(-1);
    if (declared_records < 0)
      fail("{}:{}: expected the count of the triples; check --format", opening.head.path, preamble);
    layout =
        "between spaces, a count as the header; start is column 1, end is column 2, relation is "
        "column 3";
  }

  void parse(std::string_view line, Index /*number*/, Sink& sink) override {
    if (Head::is_remark(line)) return;
    const std::vector<std::string_view> words = words_of(line);
    if (words.size() != 3)
      throw BadLine("expected a head, a tail and a relation; correct the line");
    sink.assertion(words[0], words[2], words[1], 1);
  }
};

bool is_openke(const Opening& opening) {
  std::size_t filled = 0;
  for (const std::string& line : opening.head.lines) {
    if (Head::is_remark(line)) continue;
    const std::vector<std::string_view> words = words_of(line);
    if (words.size() != (filled++ == 0 ? 1 : 3) ||
        !std::ranges::all_of(words, [](auto word) { return parse_integer(word).has_value(); }))
      return false;
  }
  return filled > 1;
}

bool has_triples(const Opening& opening) {
  const Head& head = opening.head;
  if (Table::has_header_for(head, triple_schema()) || !opening.reading.columns.empty() ||
      head.separator != 0)
    return true;
  const char separator = guess_separator(head, 3);
  if (separator == 0 || separator == '\t' || head.extension == ".csv") return separator != 0;
  // Prose has commas too, but not equally many on every line.
  constexpr double least_share = 0.7;
  const auto filled = std::ranges::count_if(
      head.lines, [](const std::string& line) { return !trimmed(line).empty() && line[0] != '#'; });
  const auto is_triple = [](const auto& row) {
    return (row.size() == 3 || row.size() == 4) && words_of(row[1]).size() == 1;
  };
  return static_cast<double>(std::ranges::count_if(first_rows(head), is_triple)) >=
         least_share * static_cast<double>(filled);
}

}  // namespace

const Format formats::triples{"triples tsv csv kgtk", has_triples, make_parser<TripleParser>,
                              "columns separator first-row"};
const Format formats::openke{"openke", is_openke, make_parser<OpenKeParser>};

}  // namespace blendspace::input
