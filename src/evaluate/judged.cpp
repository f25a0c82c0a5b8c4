#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/error.hpp"
#include "core/strings.hpp"
#include "evaluate/triples.hpp"
#include "input/table.hpp"

namespace blendspace::evaluate {

namespace {

constexpr std::size_t triple_roles = 3;
constexpr input::Role rating_role{"rating weight value w strength count frequency"};
/// The columns that `predict`, `complete` and `audit` print after a triple.
constexpr input::Role printed_role{"score confidence known denied source sources deniedby"};
/// A mark is a slip if at most this share of the marks lie as far out.
constexpr double rare_share = 0.05;
/// Fewer marks show no scale that one of them could be off.
constexpr std::size_t fewest_for_a_scale = 10;

/// A file's rows, with all their fields that are not the triple's.
struct Sheet {
  struct Row {
    WrittenTriple triple;
    Index line;
    std::vector<std::string> fields;
  };

  std::string_view field(const Row& row, std::size_t column) const {
    return column < row.fields.size() ? std::string_view(row.fields[column]) : "";
  }
  template <class Test>
  bool has_any(std::size_t column, Test test) const {
    return std::ranges::any_of(rows, [&](const Row& row) { return test(field(row, column)); });
  }
  /// The column that the role names best.
  std::optional<std::size_t> column_of(const input::Role& role) const {
    return role.column_in(headings);
  }

  /// One for each column; empty where there is none.
  std::vector<std::string> headings;
  std::vector<Row> rows;
};

Sheet read_table(const input::Head& head) {
  const input::Table probe(head, input::triple_schema());
  std::vector<std::string> columns;
  for (std::size_t role = 0; role < triple_roles; ++role)
    columns.push_back(std::to_string(probe.position(role) + 1));
  // With its columns given, a table takes rows of any width.
  input::Table table(head, input::triple_schema(), columns, !probe.header().empty());
  const auto without_triple = [&](std::vector<std::string> fields) {
    for (std::size_t column = fields.size(); column-- > 0;) {
      if (std::ranges::count(columns, std::to_string(column + 1)) > 0)
        fields.erase(fields.begin() + static_cast<std::ptrdiff_t>(column));
    }
    return fields;
  };
  Sheet sheet{without_triple(probe.header())};
  table.for_each_row(head.path, [&](Index number) {
    std::vector<std::string> fields(table.width());
    for (std::size_t j = 0; j < fields.size(); ++j) fields[j] = table.field_at(j);
    sheet.rows.push_back(
        {{std::string(table.field(0)), std::string(table.field(1)), std::string(table.field(2))},
         number,
         without_triple(std::move(fields))});
    sheet.headings.resize(std::max(sheet.headings.size(), sheet.rows.back().fields.size()));
  });
  return sheet;
}

Sheet read_json_lines(const std::string& path) {
  Sheet sheet;
  input::for_each_line(path, [&](std::string_view line, Index number) {
    if (trimmed(line).empty()) return;
    const auto object = nlohmann::json::parse(line, nullptr, false);
    Sheet own{.rows = {{}}};
    std::vector<std::string>& values = own.rows.front().fields;
    if (!object.is_object()) throw input::BadLine("expected a JSON object; correct the line");
    for (const auto& [key, value] : object.items()) {
      own.headings.push_back(key);
      values.push_back(value.is_string() ? value.get<std::string>() : value.dump());
    }
    const auto take = [&](std::size_t role) {
      const auto column = own.column_of(input::triple_schema()[role]);
      if (!column) throw input::BadLine("expected start, relation and end; correct the line");
      own.headings[*column].clear();
      return values[*column];
    };
    Sheet::Row& row = sheet.rows.emplace_back(Sheet::Row{{take(0), take(1), take(2)}, number});
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (own.headings[i].empty()) continue;
      const std::size_t column =
          std::ranges::find(sheet.headings, own.headings[i]) - sheet.headings.begin();
      if (column == sheet.headings.size()) sheet.headings.push_back(own.headings[i]);
      row.fields.resize(sheet.headings.size());
      row.fields[column] = values[i];
    }
  });
  return sheet;
}

bool is_fraction(std::string_view text) {
  return input::NumberStyle::looks_numeric(text) && !parse_integer(text);
}

/// The columns that no heading speaks for, and that hold whole numbers or words such as `yes`.
std::vector<std::size_t> columns_like_marks(const Sheet& sheet) {
  // In a list that was printed without a header, the score comes first, and `known` may follow.
  const bool is_printed = sheet.headings.front().empty() && sheet.has_any(0, is_fraction);
  std::vector<std::size_t> found;
  for (std::size_t column = 0; column < sheet.headings.size(); ++column) {
    const auto is_other = [&](std::string_view text) {
      return !input::is_mark_or_none(text) || is_fraction(text);
    };
    const bool is_known = is_printed && column == 1 && !sheet.has_any(column, [](auto text) {
      return lower_ascii(text) != "true" && lower_ascii(text) != "false";
    });
    if (!printed_role.is_named(sheet.headings[column]) && !is_known &&
        !sheet.has_any(column, is_other) && sheet.has_any(column, std::not_fn(input::is_no_mark)))
      found.push_back(column);
  }
  return found;
}

std::size_t column_of_marks(const Sheet& sheet, const std::string& path) {
  if (sheet.headings.empty())
    fail(
        "{} has no marks, so all its assertions have the same value; add a fourth column with 1 "
        "for true and 0 for false, and give false ones too",
        path);
  for (const input::Role& role : {input::Role{input::mark_headings}, rating_role}) {
    if (const auto column = sheet.column_of(role)) return *column;
  }
  if (sheet.headings.size() == 1 && !sheet.column_of({"negated"})) return 0;
  const std::vector<std::size_t> found = columns_like_marks(sheet);
  if (found.size() != 1 || found.front() == sheet.column_of({"negated"}))
    fail(
        "cannot tell which column of {} has the marks; give it a header with start, relation, end "
        "and label, and put 1 for true or 0 for false under label",
        path);
  return found.front();
}

/// One slip of the finger would stretch the scale, and so turn every other mark into a no.
void refuse_strays(std::span<const WrittenTriple> marked, std::span<const Index> lines,
                   const std::string& path) {
  if (marked.size() < fewest_for_a_scale) return;
  std::vector<double> marks(marked.size());
  std::ranges::transform(marked, marks.begin(), &WrittenTriple::value);
  std::ranges::sort(marks);
  const auto rare = std::max<std::size_t>(1, std::llround(rare_share * marks.size()));
  const auto is_not_binary = [](double mark) { return mark != 0 && mark != 1; };
  const auto [low, high] = std::pair(marks[rare], marks[marks.size() - 1 - rare]);
  // A file of 1 and -1 with few denials has no 0.
  const bool is_binary = std::cmp_less_equal(std::ranges::count_if(marks, is_not_binary), rare) &&
                         (marks.front() != -1 || std::ranges::binary_search(marks, 0.0));
  if (!is_binary && low == high) return;
  const auto [least, most] =
      is_binary ? std::pair(0.0, 1.0) : std::pair(low - 2 * (high - low), high + 2 * (high - low));
  for (std::size_t i = 0; i < marked.size(); ++i) {
    if (marked[i].value >= least && marked[i].value <= most) continue;
    fail("{}: the mark is {}, where nearly all others are {}; correct it",
         input::place_of(path, lines[i]), marked[i].value,
         is_binary ? "0 or 1" : fmt::format("from {} to {}", low, high));
  }
}

}  // namespace

std::vector<double> JudgedFile::truths() const {
  const auto [least, most] = std::ranges::minmax(marked, {}, &WrittenTriple::value);
  std::vector<double> found;
  found.reserve(marked.size());
  for (const WrittenTriple& each : marked)
    found.push_back(
        each.value > least.value ? (each.value - least.value) / (most.value - least.value) : 0);
  return found;
}

JudgedFile read_judged(const std::string& path) {
  const input::Head head(path);
  Sheet sheet = head.first_content().starts_with("{\"") || head.extension == ".jsonl"
                    ? read_json_lines(path)
                    : read_table(head);
  if (sheet.rows.empty()) fail("{} has no triples; check the path", path);
  const std::size_t column = column_of_marks(sheet, path);
  input::NumberStyle numbers;
  for (const Sheet::Row& row : sheet.rows) numbers.observe(sheet.field(row, column));
  JudgedFile file;
  std::vector<Index> lines;
  for (Sheet::Row& row : sheet.rows) {
    std::optional<double> mark;
    try {
      mark = input::read_mark(sheet.field(row, column), numbers);
    } catch (const input::BadLine& fault) {
      fail("{}: {}", input::place_of(path, row.line), fault.what());
    }
    file.unmarked += mark ? 0 : 1;
    if (!mark) continue;
    row.triple.value = *mark;
    file.marked.push_back(std::move(row.triple));
    lines.push_back(row.line);
  }
  if (file.marked.empty())
    fail("no row of {} has a mark; mark some 1 for true, and some 0 for false", path);
  refuse_strays(file.marked, lines, path);
  const auto [least, most] = std::ranges::minmax(file.marked, {}, &WrittenTriple::value);
  if (least.value == most.value && most.value > 0)
    fail("all marks in {} have the same value, {}; give false assertions too, marked 0", path,
         most.value);
  return file;
}

}  // namespace blendspace::evaluate
