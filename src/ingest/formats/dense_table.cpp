#include <algorithm>
#include <set>

#include "core/strings.hpp"
#include "ingest/format.hpp"
#include "input/table.hpp"
#include "text/labels.hpp"

namespace blendspace::ingest {
namespace {

/// A row for each observation and a column for each variable, with or without their names.
class DenseTableParser : public Parser {
 public:
  explicit DenseTableParser(const Opening& opening)
      : splitter_(separator_of(opening.head)), id_prefix_(opening.id_prefix) {
    content = model::Content::cells;
    rules = {.quoted_after = splitter_.is_csv() ? splitter_.separator() : '\0', .numbered = true};
    std::vector<std::vector<std::string>> rows;
    for (const std::string& line : opening.head.lines)
      rows.push_back(input::fields_or_none(splitter_, line));
    find_names(rows);
    const std::vector<std::string>& wanted = opening.reading.columns;
    for (std::size_t j = has_row_names_ ? 1 : 0; j < names_.size(); ++j) {
      if (!wanted.empty() && std::ranges::count(wanted, lower_ascii(names_[j]), lower_ascii) == 0)
        continue;
      if (std::ranges::count(names_, names_[j]) > 1)
        fail("{}:{}: two columns are named '{}'; rename one", opening.head.path, preamble,
             text::excerpt(names_[j]));
      variables_.push_back(j);
      for (const auto& row : std::span(rows).subspan(preamble))
        numbers_.observe(j < row.size() ? row[j] : "");
    }
    if (wanted.size() > variables_.size())
      fail("{}: --columns names a column that the table lacks; it has {}", opening.head.path,
           text::excerpt(join(names_, ", ")));
  }

  void parse(std::string_view line, Index number, Sink& sink) override {
    if (line.starts_with("# ")) return;
    const std::vector<std::string_view>& fields = splitter_.split(line);
    if (fields.empty() || (line.starts_with('#') && fields.size() == 1)) return;
    if (fields.size() > names_.size())
      fail<input::BadLine>("found {} fields in a table of {} columns; correct the line",
                           fields.size(), names_.size());
    values_.clear();
    for (const std::size_t j : variables_) {
      try {
        values_.push_back(numbers_.parse(j < fields.size() ? fields[j] : ""));
      } catch (const input::BadLine& bad) {
        fail<input::BadLine>("in column '{}', {}, or choose the columns with --columns",
                             text::excerpt(names_[j]), bad.what());
      }
    }
    const std::string row =
        has_row_names_ ? std::string(fields[0]) : id_prefix_ + std::to_string(number - preamble);
    for (std::size_t v = 0; v < variables_.size(); ++v)
      sink.cell(row, names_[variables_[v]], values_[v]);
  }

 private:
  static char separator_of(const input::Head& head) {
    const char separator = input::guess_separator(head, 2);
    return separator != 0 ? separator : ' ';
  }

  void find_names(const std::vector<std::vector<std::string>>& rows) {
    const auto numbers_in = [](const auto& row) {
      return std::ranges::count_if(row, input::NumberStyle::looks_numeric);
    };
    std::size_t width = 0;
    for (const auto& row : rows) width = numbers_in(row) > 0 ? std::max(width, row.size()) : width;
    // R writes no heading over the rows' names.
    const auto first = std::ranges::find_if(rows, [&](const auto& row) {
      return row.size() + 1 >= width && row.size() >= std::min<std::size_t>(2, width);
    });
    if (width == 0 || first == rows.end()) return;
    const auto data =
        std::find_if(first + 1, rows.end(), [&](const auto& row) { return row.size() == width; });
    const input::Role row_names{"id name label row index sample observation"};
    const bool names_its_rows =
        first->front().empty() || row_names.rank_of(first->front()) != std::string::npos;
    const bool has_header = numbers_in(*first) == 0 || names_its_rows ||
                            (data != rows.end() && first->size() == width &&
                             numbers_in(*first) < numbers_in(*data) - 1);
    preamble = first - rows.begin() + (has_header ? 1 : 0);
    if (has_header) names_ = *first;
    const bool lacks_corner = has_header && names_.size() < width;
    if (lacks_corner) names_.insert(names_.begin(), "");
    for (std::size_t j = names_.size(); j < width; ++j) names_.push_back(std::to_string(j + 1));
    const auto& sample = has_header && data != rows.end() ? *data : *first;
    has_row_names_ =
        lacks_corner || names_its_rows || !input::NumberStyle::looks_numeric(sample.front());
  }

  input::FieldSplitter splitter_;
  std::string id_prefix_;
  input::NumberStyle numbers_;
  std::vector<std::string> names_;
  std::vector<std::size_t> variables_;
  std::vector<double> values_;
  bool has_row_names_ = false;
};

}  // namespace

const Format formats::table{"table", nullptr, make_parser<DenseTableParser>};

}  // namespace blendspace::ingest
