#include <algorithm>
#include <cmath>
#include <optional>

#include "core/error.hpp"
#include "evaluate/triples.hpp"
#include "input/sheet.hpp"

namespace blendspace::evaluate {

namespace {

/// A mark is a slip if at most this share of the marks lie as far out.
constexpr double rare_share = 0.05;
/// Fewer marks show no scale that one of them could be off.
constexpr std::size_t fewest_for_a_scale = 10;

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
  const input::Sheet sheet(path, input::triple_schema());
  if (sheet.rows.empty()) fail("{} has no triples; check the path", path);
  const std::size_t column = sheet.column_of_marks();
  input::NumberStyle numbers;
  for (const input::Sheet::Row& row : sheet.rows) numbers.observe(sheet.field(row, column));
  JudgedFile file;
  std::vector<Index> lines;
  for (const input::Sheet::Row& row : sheet.rows) {
    std::optional<double> mark;
    try {
      mark = input::read_mark(sheet.field(row, column), numbers);
    } catch (const input::BadLine& fault) {
      fail("{}: {}", input::place_of(path, row.line), fault.what());
    }
    file.unmarked += mark ? 0 : 1;
    if (!mark) continue;
    file.marked.push_back({row.keys[0], row.keys[1], row.keys[2], *mark});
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
