#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>

#include "core/log.hpp"
#include "core/strings.hpp"
#include "input/formats/kgtk.hpp"
#include "input/formats/table_parser.hpp"
#include "input/verdict.hpp"
#include "text/labels.hpp"

namespace blendspace::input {
namespace {

enum TripleRole : std::size_t { start_role, relation_role, end_role, weight_role };

bool recurs_below(const Rows& rows, const std::string& word) {
  return std::any_of(rows.begin() + 1, rows.end(),
                     [&](const auto& row) { return std::ranges::count(row, word) > 0; });
}

/// Whether a first row that was not recognised as a header may well be one.
bool may_be_header(const Rows& rows) {
  if (rows.size() < 2 || rows[0].size() < 3) return false;
  const std::vector<std::string>& first = rows[0];
  if (std::ranges::any_of(first, [&](const std::string& word) { return recurs_below(rows, word); }))
    return false;
  const Schema& schema = triple_schema();
  const auto names = [&](TripleRole role, std::size_t column) {
    return first[column].size() > 1 && schema[role].rank_of(first[column]) != std::string::npos;
  };
  // `head PartOf tail` is an assertion, and `source kind target` is not: headings are spelt alike.
  const auto is_capital = [&](std::size_t j) {
    return std::isupper(static_cast<unsigned char>(first[j][0])) != 0;
  };
  const bool has_known_headings =
      (names(start_role, 0) && names(end_role, 2)) || lower_ascii(first[0]) == "id";
  if (has_known_headings && is_capital(0) == is_capital(1)) return true;
  return words_above_numbers(rows) >= (names(weight_role, 2) ? 1 : 2);
}

std::vector<double> numbers_in_column(const Rows& rows, std::size_t column) {
  std::vector<double> numbers;
  for (const auto& row : rows) {
    const auto number = column < row.size() ? parse_number(row[column]) : std::nullopt;
    if (!number) return {};
    numbers.push_back(*number);
  }
  return numbers;
}

/// What a file without a header may hold in place of start, relation, end and weight.
std::vector<std::string> doubts_about_columns(const Opening& opening, const Rows& rows) {
  const std::string& path = opening.head.path;
  if (rows.size() < 2) return {};
  const auto is_cell = [](const auto& row) {
    return row.size() == 3 && parse_number(row[2]) &&
           parse_number(row[1]).has_value() == parse_number(row[0]).has_value();
  };
  if (opening.reading.format == "auto" && std::ranges::all_of(rows, is_cell))
    return {path +
            " is read as triples, although each line ends in a number; for row, column and value "
            "add --format cells"};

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

class TripleParser : public TableParser {
 public:
  explicit TripleParser(const Opening& opening)
      : TableParser(opening, triple_schema(), model::Content::assertions, opening.has_header()),
        verdict_(table, opening.head, weight_role, !opening.reading.columns.empty()),
        drops_literals_(opening.reading.literals == recipe::Literals::drop) {
    is_kgtk_ = std::ranges::count(table.header(), "node1", lower_ascii) > 0 ||
               lower_ascii(opening.reading.format) == "kgtk";
    // Quotes round the headings are a spreadsheet's, and so are the outer ones below them.
    const bool quotes_all = preamble > 0 && opening.head.lines[preamble - 1].starts_with('"');
    if (is_kgtk_ && table.separator() == '\t' && !quotes_all) table.keep_quotes();
    layout = table.describe() + (is_kgtk_ ? "; values as in KGTK" : "");
    if (!table.header().empty()) return;
    Head split_alike = opening.head;
    split_alike.separator = table.separator();
    const Rows rows = first_rows(split_alike);
    if (!opening.has_header() && may_be_header(rows))
      fail(
          "{}: the first row, '{}', could be a header or an assertion; say which with --first-row "
          "header or --first-row data. "
          "For rows of row, column and value add --format cells",
          opening.head.path, text::excerpt(join(rows[0], ", ")));
    if (opening.reading.columns.empty()) warnings = doubts_about_columns(opening, rows);
  }

  void parse(std::string_view line, Index /*number*/, Sink& sink) override {
    if (!take(line, sink)) return;
    const std::optional<double> weight = verdict_.read(table).signed_weight();
    if (!weight) return sink.filtered(Filter::unmarked);
    if (is_kgtk_) return parse_kgtk(weight.value(), sink);
    // SSSOM's way to say that a term has no partner.
    if (table.field(start_role) == no_term || table.field(end_role) == no_term)
      return sink.filtered(Filter::blank_field);
    sink.assertion(table.field(start_role), table.field(relation_role), table.field(end_role),
                   weight.value());
  }

 private:
  static constexpr std::string_view no_term = "sssom:NoTermFound";

  void parse_kgtk(double weight, Sink& sink) {
    const Term start = kgtk_term(table.field(start_role), unescaped_[start_role]);
    const Term relation = kgtk_term(table.field(relation_role), unescaped_[relation_role]);
    const Term end = kgtk_term(table.field(end_role), unescaped_[end_role]);
    // KGTK lets any of the three be unknown.
    if (start.text.empty() || relation.text.empty() || end.text.empty())
      return sink.filtered(Filter::blank_field);
    if (drops_literals_ && end.kind == Term::Kind::literal) return sink.filtered(Filter::literal);
    sink.statement(start, relation.text, end, weight);
  }

  TableVerdict verdict_;
  bool drops_literals_;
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
