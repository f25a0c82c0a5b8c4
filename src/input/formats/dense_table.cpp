#include <algorithm>

#include "core/log.hpp"
#include "core/strings.hpp"
#include "input/format.hpp"
#include "input/formats/table_parser.hpp"
#include "input/formats/table_shape.hpp"
#include "input/table.hpp"
#include "text/labels.hpp"

namespace blendspace::input {
namespace {

/// A row for each observation and a column for each variable, with or without their names.
class DenseTableParser : public Parser {
 public:
  explicit DenseTableParser(const Opening& opening)
      : splitter_(separator_of(opening.head)),
        numbering_(opening.numbering),
        path_(opening.head.path) {
    content = model::Content::cells;
    rules = {.quoted_after = splitter_.is_csv() ? splitter_.separator() : '\0', .numbered = true};
    Rows rows;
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
      if (fields_or_none(splitter_, line).size() == names_.size()) sink.filtered(Filter::comment);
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

  static char separator_of(const Head& head) {
    const char separator = guess_separator(head, 2);
    return separator != 0 ? separator : ' ';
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
