#include "input/formats/table_parser.hpp"

#include <algorithm>

#include "core/strings.hpp"

namespace blendspace::input {

TextRows first_rows(const Head& head) {
  return guess_separator(head, 2) != 0 ? FirstRows(head).rows : TextRows();
}

FirstRows::FirstRows(const Head& head) : separator(separator_or_space(head)) {
  FieldSplitter splitter(separator);
  for (std::size_t i = 0; i < head.lines.size(); ++i) {
    const std::string& text = head.lines[i];
    std::vector<std::string> fields = fields_or_none(splitter, head, i);
    // STRING's website puts a # before its header.
    const bool is_header = rows.empty() && std::ranges::count(fields, "combined_score") > 0;
    const bool is_remark = fields.empty() || (text.starts_with('#') && !is_header) ||
                           (rows.empty() && (text == "%" || text.starts_with("% ") ||
                                             lower_ascii(text).starts_with("sep=")));
    if (!is_remark && fields.size() > 1) {
      rows.push_back(std::move(fields));
    } else {
      line += rows.empty() ? 1 : 0;
      others += is_remark ? 0 : 1;
    }
  }
}

std::vector<std::string> column_below(const TextRows& rows, std::size_t column) {
  std::vector<std::string> values;
  for (std::size_t i = 1; i < rows.size(); ++i)
    values.push_back(column < rows[i].size() ? rows[i][column] : "");
  return values;
}

std::vector<double> numbers_in_column(const TextRows& rows, std::size_t column) {
  std::vector<double> numbers;
  for (const auto& row : rows) {
    const auto number = column < row.size() ? parse_number(row[column]) : std::nullopt;
    if (!number) return {};
    numbers.push_back(*number);
  }
  return numbers;
}

bool recurs_below(const TextRows& rows, const std::string& word) {
  return std::any_of(rows.begin() + 1, rows.end(),
                     [&](const auto& row) { return std::ranges::count(row, word) > 0; });
}

std::size_t words_above_numbers(const TextRows& rows) {
  constexpr std::size_t least_rows = 3;
  if (rows.size() < least_rows || std::ranges::any_of(rows[0], NumberStyle::looks_numeric))
    return 0;
  std::size_t count = 0;
  for (std::size_t j = 0; j < rows[0].size(); ++j) {
    const auto has_number = [&](const auto& row) {
      return j < row.size() && NumberStyle::looks_numeric(row[j]);
    };
    count += std::all_of(rows.begin() + 1, rows.end(), has_number) ? 1 : 0;
  }
  return count;
}

}  // namespace blendspace::input
