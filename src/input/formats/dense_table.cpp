#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>

#include "core/log.hpp"
#include "core/strings.hpp"
#include "input/formats/table_parser.hpp"
#include "text/labels.hpp"

namespace blendspace::input {
namespace {

using Fields = std::vector<std::string>;
using Numbers = std::vector<double>;

/// Fewer rows than this are too few to show a pattern.
constexpr std::size_t telling_rows = 3;

std::ptrdiff_t count_numbers(const Fields& row) {
  return std::ranges::count_if(row, NumberStyle::looks_numeric);
}

bool is_integer(double x) { return x == std::floor(x); }

/// The fields from `first` on, or none unless all are plain numbers.
Numbers numbers_from(const Fields& row, std::size_t first) {
  Numbers numbers;
  for (std::size_t j = first; j < row.size(); ++j) {
    const auto number = parse_number(row[j]);
    if (!number) return {};
    numbers.push_back(*number);
  }
  return numbers;
}

bool is_monotone(const Numbers& numbers) {
  return numbers.size() > 1 &&
         (std::ranges::adjacent_find(numbers, std::greater_equal()) == numbers.end() ||
          std::ranges::adjacent_find(numbers, std::less_equal()) == numbers.end());
}

/// 0, 1, 2 ... or 1, 2, 3 ...
bool counts_up(const Numbers& numbers) {
  return !numbers.empty() && (numbers[0] == 0 || numbers[0] == 1) &&
         std::ranges::adjacent_find(numbers, [](double a, double b) { return b != a + 1; }) ==
             numbers.end();
}

bool are_years(const Numbers& numbers) {
  return is_monotone(numbers) && std::ranges::all_of(numbers, [](double x) {
           return is_integer(x) && x >= 1500 && x <= 2200;
         });
}

/// Whether a first row of numbers stands apart from the rows below, as wavelengths or the numbers
/// of the columns would.
bool stands_apart(const Numbers& first, const TextRows& below, std::size_t first_column) {
  if (first.size() < 2 || below.size() < telling_rows || !is_monotone(first)) return false;
  std::size_t outside = 0;
  std::size_t fractional = 0;
  for (std::size_t j = 0; j < first.size(); ++j) {
    const Numbers column = numbers_in_column(below, first_column + j);
    if (column.empty()) return false;
    const auto [low, high] = std::ranges::minmax(column);
    // Three times the range, so that chance hardly ever does it to a row of data.
    const double margin = 3 * (high - low);
    outside += first[j] < low - margin || first[j] > high + margin ? 1 : 0;
    fractional += 2 * std::ranges::count_if(column, is_integer) < std::ssize(column) ? 1 : 0;
  }
  return outside == first.size() || (counts_up(first) && fractional == first.size());
}

enum class Naming { no, perhaps, yes };

/// Whether a heading is that of an identifier: `sample_id` and `userId` are, and `lipid` may be.
Naming heads_ids(const std::string& heading) {
  const std::string lower = lower_ascii(heading);
  const std::size_t mark = lower.find_last_of(" _-.");
  const std::string last_word = lower.substr(mark == std::string::npos ? 0 : mark + 1);
  const bool ends_in_capital_id =
      heading.size() > 2 && (heading.ends_with("Id") || heading.ends_with("ID")) &&
      std::islower(static_cast<unsigned char>(heading[heading.size() - 3])) != 0;
  if (last_word == "id" || ends_in_capital_id || lower.starts_with("unnamed: 0") || lower == "#")
    return Naming::yes;
  constexpr std::array likely{"no",  "nr",      "number",  "code",        "key",
                              "idx", "subject", "patient", "participant", "case"};
  return lower.ends_with("id") || std::ranges::count(likely, last_word) > 0 ? Naming::perhaps
                                                                            : Naming::no;
}

bool are_distinct_integers(Numbers numbers) {
  std::ranges::sort(numbers);
  return numbers.size() >= telling_rows && std::ranges::all_of(numbers, is_integer) &&
         std::ranges::adjacent_find(numbers) == numbers.end();
}

bool heads_row_names(const std::string& heading) {
  const Role row_names{"id name label row index sample observation"};
  return heading.empty() || row_names.is_named(heading) || heads_ids(heading) == Naming::yes;
}

bool is_header(const Opening& opening, const Fields& first, const TextRows& below) {
  if (const std::optional<bool> said = opening.has_header()) return *said;
  if (count_numbers(first) == 0 || heads_row_names(first.front())) return true;
  if (below.empty() || first.size() != below[0].size()) return false;
  if (count_numbers(first) < count_numbers(below[0]) - 1) return true;
  const std::size_t first_column = NumberStyle::looks_numeric(first.front()) ? 0 : 1;
  const Numbers numbers = numbers_from(first, first_column);
  const auto has_years = [&](const Fields& row) {
    return are_years(numbers_from(row, first_column));
  };
  const bool is_unlike_the_rest = are_years(numbers) && std::ranges::none_of(below, has_years);
  if (is_unlike_the_rest ||
      (first_column == 1 && !numbers.empty() && NumberStyle::looks_numeric(below[0][0])))
    return true;
  if (stands_apart(numbers, below, first_column))
    fail(
        "{}: the first row, '{}', could be a header or an observation; say which with --first-row "
        "header or --first-row data",
        opening.head.path, text::excerpt(join(first, ", ")));
  return false;
}

void refuse_ids(const std::string& path, const Fields& names) {
  for (std::size_t j = 1; j < names.size(); ++j) {
    if (heads_ids(names[j]) == Naming::yes)
      fail(
          "{}: the column '{}' looks like ids, but would be read as a variable; name the variables "
          "with --columns",
          path, text::excerpt(names[j]));
  }
}

/// Which of a dense table's first row and first column hold names, and not numbers to analyse.
struct TableShape {
  /// `rows` has the fields of each line of the head.
  /// @throws InputError where that cannot be told, naming the flag that decides.
  TableShape(const Opening& opening, const TextRows& rows);

  /// One for each column: its heading, or else its number.
  std::vector<std::string> names;
  bool has_header = false;
  bool has_row_names = false;
  Index preamble = 0;
  std::vector<std::string> warnings;
};

TableShape::TableShape(const Opening& opening, const TextRows& rows) {
  if (const Frame* frame = opening.head.frame) {
    names = frame->headings;
    has_header = has_row_names = true;
    preamble = 1;
    if (opening.reading.columns.empty()) refuse_ids(opening.head.path, names);
    return;
  }
  std::size_t width = 0;
  for (const Fields& row : rows)
    width = count_numbers(row) > 0 ? std::max(width, row.size()) : width;
  // R writes no heading over the rows' names.
  const auto first = std::ranges::find_if(rows, [&](const Fields& row) {
    return row.size() + 1 >= width && row.size() >= std::min<std::size_t>(2, width);
  });
  if (width == 0 || first == rows.end()) return;
  TextRows below;
  std::copy_if(first + 1, rows.end(), std::back_inserter(below),
               [&](const Fields& row) { return row.size() == width; });

  has_header = is_header(opening, *first, below);
  preamble = first - rows.begin() + (has_header ? 1 : 0);
  if (has_header) names = *first;
  const bool lacks_corner = has_header && names.size() < width;
  if (lacks_corner) names.insert(names.begin(), "");
  for (std::size_t j = names.size(); j < width; ++j) names.push_back(std::to_string(j + 1));

  const recipe::Reading& reading = opening.reading;
  const Fields& sample = has_header && !below.empty() ? below[0] : *first;
  const bool is_asked_for =
      std::ranges::count(reading.columns, lower_ascii(names[0]), lower_ascii) > 0;
  has_row_names = reading.first_column != recipe::FirstColumn::automatic
                      ? reading.first_column == recipe::FirstColumn::names
                      : !NumberStyle::looks_numeric(sample.front()) ||
                            (has_header && !is_asked_for && heads_row_names(names[0]));
  if (!reading.columns.empty()) return;

  const std::string& path = opening.head.path;
  if (has_header) refuse_ids(path, names);
  if (has_row_names || reading.first_column != recipe::FirstColumn::automatic) return;
  if (!has_header && first->size() == width) below.insert(below.begin(), *first);
  const Numbers first_column = numbers_in_column(below, 0);
  if (has_header && heads_ids(names[0]) == Naming::perhaps && are_distinct_integers(first_column))
    fail(
        "{}: the first column, '{}', could name the rows or be a variable; say which with "
        "--first-column names or --first-column data",
        path, text::excerpt(names[0]));
  if (first_column.size() > telling_rows && counts_up(first_column))
    warnings.push_back(path +
                       ": the first column counts the rows as an index does, but is read as a "
                       "variable; if it is an index, add --first-column names");
}

/// A row for each observation and a column for each variable, with or without their names.
class DenseTableParser : public Parser {
 public:
  explicit DenseTableParser(const Opening& opening)
      : splitter_(separator_or_space(opening.head)),
        numbering_(opening.numbering),
        path_(opening.head.path) {
    content = model::Content::cells;
    rules = {.quoted_after = splitter_.is_csv() ? splitter_.separator() : '\0', .numbered = true};
    TextRows rows;
    for (std::size_t i = 0; i < opening.head.lines.size(); ++i)
      rows.push_back(fields_or_none(splitter_, opening.head, i));
    const TableShape shape(opening, rows);
    names_ = shape.names;
    has_row_names_ = shape.has_row_names;
    numbers_items = !has_row_names_;
    preamble = shape.preamble;
    warnings = shape.warnings;
    const std::vector<std::string>& wanted = opening.reading.columns;
    for (std::size_t j = has_row_names_ ? 1 : 0; j < names_.size(); ++j) {
      if (!wanted.empty() && std::ranges::count(wanted, lower_ascii(names_[j]), lower_ascii) == 0)
        continue;
      if (std::ranges::count(names_, names_[j]) > 1)
        fail("{}: two columns are named '{}'; rename one",
             opening.head.frame != nullptr ? path_ : place_of(path_, preamble),
             text::excerpt(names_[j]));
      variables_.push_back(j);
      variable_names_.push_back(names_[j]);
      for (const auto& row : std::span(rows).subspan(preamble))
        numbers_.observe(j < row.size() ? row[j] : "");
    }
    if (wanted.size() > variables_.size())
      fail("{}: --columns names a column that the table lacks; it has {}", opening.head.path,
           text::excerpt(join(names_, ", ")));
    layout = fmt::format(
        "{}{}; {}: {}",
        describe_lines(opening.head, splitter_.separator(), shape.has_header ? preamble : 0),
        has_row_names_ ? "column 1 names the rows" : "rows are numbered",
        counted(std::ssize(variables_), "variable"), text::excerpt(join(variable_names_, ", ")));
  }

  void parse(std::string_view line, Index number, Sink& sink) override {
    if (line.starts_with("# ")) {
      if (fields_or_none(splitter_, line).size() == names_.size())
        sink.filtered(FilterReason::comment);
      return;
    }
    const std::vector<std::string_view>& fields = splitter_.split(line);
    if (fields.empty() || (line.starts_with('#') && fields.size() == 1)) return;
    if (fields.size() > names_.size())
      fail<BadLine>("found {} fields in a table of {} columns; correct the line", fields.size(),
                    names_.size());
    observe(has_row_names_ ? std::string(fields[0]) : numbering_.id(number - preamble), number,
            sink,
            [&](std::size_t j) { return numbers_.parse(j < fields.size() ? fields[j] : ""); });
  }

  void parse_row(const Frame& frame, Index row, Sink& sink) override {
    Frame::Digits digits;
    frame.require_exact(row, 0);
    observe(frame.text(row, 0, digits), frame.first_row + row + 1, sink,
            [&](std::size_t j) { return frame.number(row, j); });
  }

 private:
  template <class ValueIn>
  void observe(std::string_view name, Index number, Sink& sink, ValueIn value_in) {
    values_.clear();
    for (const std::size_t j : variables_) {
      try {
        values_.push_back(value_in(j));
      } catch (const BadLine& bad) {
        fail<BadLine>(
            "in column '{}', {}, or say how to read the table with --columns, --first-row or "
            "--first-column",
            text::excerpt(names_[j]), bad.what());
      }
    }
    if (const std::string lower = lower_ascii(name);
        lower == "total" || lower == "totals" || lower == "grand total")
      warnings.push_back(
          fmt::format("{}: the row '{}' is read as an observation; if it is a sum, take it out",
                      place_of(path_, number), name));
    sink.observation(name, number, variable_names_, values_);
  }

  FieldSplitter splitter_;
  Numbering numbering_;
  std::string path_;
  NumberStyle numbers_;
  std::vector<std::string> names_;
  std::vector<std::size_t> variables_;
  std::vector<std::string> variable_names_;
  std::vector<double> values_;
  bool has_row_names_ = false;
};

}  // namespace

const Format formats::table{"table", nullptr, make_parser<DenseTableParser>,
                            "columns separator first-row first-column transpose"};

}  // namespace blendspace::input
