#include "input/formats/table_parser.hpp"

#include <algorithm>

namespace blendspace::input {

Rows first_rows(const Head& head) {
  const char separator = guess_separator(head, 2);
  FieldSplitter splitter(separator != 0 ? separator : '\t');
  Rows rows;
  for (const std::string& line : head.lines) {
    if (auto fields = fields_or_none(splitter, line); fields.size() > 1 && !line.starts_with('#'))
      rows.push_back(std::move(fields));
  }
  return rows;
}

std::size_t words_above_numbers(const Rows& rows) {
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
