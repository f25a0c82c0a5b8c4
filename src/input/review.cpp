#include "input/review.hpp"

#include <cmath>
#include <map>
#include <set>

#include "core/strings.hpp"
#include "input/sheet.hpp"
#include "text/labels.hpp"

namespace blendspace::input {
namespace {

std::optional<double> number_in(std::string_view text) {
  std::string with_point(text);
  std::ranges::replace(with_point, ',', '.');
  return parse_number(trimmed(with_point));
}

/// A number from 0 to 1 that is neither, such as a confidence.
bool is_chance(std::string_view text) {
  const std::optional<double> number = number_in(text);
  return number && number.value() > 0 && number.value() < 1;
}

std::optional<bool> verdict_in(const Sheet& sheet, const Sheet::Row& row, std::size_t column) {
  const std::string_view text = sheet.field(row, column);
  if (is_no_mark(text)) return {};
  if (const std::optional<bool> truth = truth_of_word(text)) return truth;
  if (const double number = number_in(text).value_or(2); std::abs(number) == 1 || number == 0)
    return number == 1;
  fail("{}: the mark '{}' means nothing; write 1 or true, 0 or false, or leave it blank or unsure",
       place_of(sheet.path, row.line), text::excerpt(text));
}

/// Without a column, all are true. A row may be there several times, as it is with its reasons.
Review reviewed(const Sheet& sheet, std::optional<std::size_t> column) {
  if (sheet.rows.empty()) fail("{} has no rows; check the path", sheet.path);
  std::map<std::vector<std::string>, std::pair<bool, Index>> verdicts;
  std::set<std::vector<std::string>> all;
  for (const Sheet::Row& row : sheet.rows) {
    std::vector<std::string> labels;
    for (const std::string& key : row.keys) {
      if (!text::is_utf8(key) || text::clean_label(key).empty())
        fail("{}: a label is empty, or is not UTF-8; correct it", place_of(sheet.path, row.line));
      labels.push_back(text::clean_label(key));
    }
    all.insert(labels);
    const std::optional<bool> verdict = column ? verdict_in(sheet, row, *column) : true;
    if (!verdict) continue;
    const auto [truth, line] = verdicts.try_emplace(labels, *verdict, row.line).first->second;
    if (truth != *verdict)
      fail("{}: line {} has the same row with the opposite mark; correct one of them",
           place_of(sheet.path, row.line), line);
  }
  Review review{.unmarked = std::ssize(all) - std::ssize(verdicts)};
  for (const auto& [labels, verdict] : verdicts) review.marked.push_back({labels, verdict.first});
  return review;
}

std::optional<std::size_t> column_of_pair_marks(const Sheet& sheet) {
  if (const auto column = sheet.column_of({mark_headings})) return column;
  if (sheet.headings.empty()) return {};
  const auto is_no_count = [](std::string_view text) { return !(parse_integer(text) > 0); };
  // Printed without a header, a pair has its confidence, its cluster and perhaps two ids.
  std::size_t printed = 0;
  if (sheet.headings.front().empty() && sheet.has_any(0, is_chance))
    printed = sheet.headings.size() > 1 && !sheet.has_any(1, is_no_count) ? 2 : 1;
  std::vector<std::size_t> others;
  for (std::size_t column = printed; column < sheet.headings.size(); ++column) {
    if (!printed_role.is_named(sheet.headings[column]) &&
        !Role{"note notes comment comments"}.is_named(sheet.headings[column]))
      others.push_back(column);
  }
  if (others.size() <= 1) return others.empty() ? std::nullopt : std::optional(others.front());
  std::vector<std::size_t> found = sheet.columns_like_marks(printed);
  if (found.size() == 1) return found.front();
  const bool are_ids = others.size() == 2 && printed > 0 && !sheet.has_any(others[0], is_no_mark) &&
                       !sheet.has_any(others[1], is_no_mark);
  if (are_ids) return {};
  fail(
      "cannot tell which column of {} has the marks; give it a header with left, right and label, "
      "and put 1 for true or 0 for false under label",
      sheet.path);
}

}  // namespace

Review read_verdicts(const std::string& path) {
  if (Table::has_header_for(Head(path), {{"left"}, {"right"}}))
    fail("{} is a list of pairs; give it with --same", path);
  const Sheet sheet(path, triple_schema());
  return reviewed(sheet, sheet.rows.empty() ? 0 : sheet.column_of_marks());
}

Review read_reviewed_pairs(const std::string& path) {
  const Sheet sheet(path, pair_schema());
  return reviewed(sheet, column_of_pair_marks(sheet));
}

}  // namespace blendspace::input
