#include "cli/cli.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "core/log.hpp"
#include "core/strings.hpp"
#include "text/fields.hpp"

namespace blendspace::cli {
namespace {

using commands::ColumnNames;
using commands::Form;
using commands::plain;
using commands::Value;
using PrintedRow = std::vector<std::string>;

/// JSON has the warnings at its end, so they must be held until then.
constexpr Index most_repeated_warnings = 10'000;

bool is_table(const Value& value) {
  return value.is_array() && !value.empty() && value.front().is_object();
}

/// Text is protected, so that it reads back, and so that a spreadsheet keeps it as text.
std::string field_of(const Value& value) {
  const bool is_text = (value.is_array() && !value.empty() ? value.front() : value).is_string();
  return is_text ? text::tsv_field(plain(value)) : plain(value);
}

void add_lines(std::span<const Value> rows, std::size_t indent, bool terminal,
               std::vector<PrintedRow>& lines) {
  for (const Value& row : rows) {
    PrintedRow& line = lines.emplace_back(indent);
    for (const Value& value : row) {
      if (!is_table(value)) line.push_back(terminal ? plain(value) : field_of(value));
    }
    for (const Value& value : row) {
      if (is_table(value))
        add_lines(value.get_ref<const Value::array_t&>(), indent + 1, terminal, lines);
    }
  }
}

/// `inner` is one object of the row's list, or null.
std::string line_of(const Value& row, const Value& inner, const ColumnNames& columns) {
  std::vector<std::string> fields;
  for (const std::string& column : columns) {
    const std::size_t dot = column.find('.');
    const Value& owner = dot == std::string::npos ? row : inner;
    const std::string key = column.substr(dot + 1);
    fields.push_back(owner.contains(key) ? text::quoted_if_needed(field_of(owner[key])) : "");
  }
  return join(fields, "\t") + "\n";
}

std::size_t characters(const std::string& text) {
  return std::ranges::count_if(text, [](char c) { return (c & 0xC0) != 0x80; });
}

std::string tabulated(std::span<const Value> rows, bool terminal) {
  std::vector<PrintedRow> lines;
  if (terminal && !rows.empty()) {
    PrintedRow& header = lines.emplace_back();
    for (const auto& member : rows.front().items()) {
      if (!is_table(member.value())) header.push_back(member.key());
    }
  }
  add_lines(rows, 0, terminal, lines);
  std::vector<std::size_t> widths;
  for (const PrintedRow& line : lines) {
    widths.resize(std::max(widths.size(), line.size()));
    for (std::size_t i = 0; i + 1 < line.size(); ++i)
      widths[i] = std::max(widths[i], characters(line[i]));
  }
  std::string text;
  for (const PrintedRow& line : lines) {
    for (std::size_t i = 0; i < line.size(); ++i) {
      text += line[i];
      if (i + 1 < line.size())
        text += terminal ? std::string(widths[i] + 2 - characters(line[i]), ' ') : "\t";
    }
    text += '\n';
  }
  return text;
}

std::string unbroken(const commands::Value& value) {
  std::string line = commands::json_line(value);
  line.pop_back();
  return line;
}

}  // namespace

void print_now(const std::string& text, std::FILE* out) {
  if (std::fwrite(text.data(), 1, text.size(), out) != text.size() || std::fflush(out) != 0 ||
      std::ferror(out) != 0)
    fail("cannot write to standard output: {}", std::strerror(errno));
}

std::string header_line(const ColumnNames& columns) {
  std::string line = join(columns, "\t") + "\n";
  std::ranges::replace(line, '.', '_');
  return line;
}

std::string table_of(std::span<const Value> rows, const ColumnNames& columns, Form form) {
  if (form != Form::header) return tabulated(rows, form == Form::terminal);
  std::string text;
  for (const Value& row : rows) {
    const auto list = std::find_if(row.begin(), row.end(), is_table);
    if (list == row.end()) {
      text += line_of(row, Value(), columns);
      continue;
    }
    for (const Value& inner : *list) text += line_of(row, inner, columns);
  }
  return text;
}

void Printer::print_start(const ColumnNames& headings) {
  has_started_ = true;
  if (request_.is_for_data())
    fmt::print(out_, R"({{"query":{},"results":[)", unbroken(request_.words));
  if (request_.has_header()) fmt::print(out_, "{}", header_line(headings));
}

void Printer::drain(commands::Reply& reply) {
  for (const std::string& warning : std::exchange(reply.warnings, {})) {
    log::warn(warning);
    if (++warned_ <= most_repeated_warnings) warnings_.push_back(warning);
  }
  if (request_.is_for_data() && !reply.record.is_null()) {
    reply.text = commands::json_line(std::exchange(reply.record, {}));
    reply.headings.clear();
  }
  if (!reply.text.empty()) print_now(std::exchange(reply.text, {}), out_);
  if (reply.headings.empty() || request_.form == Form::terminal) return;
  for (const Value& row : std::exchange(reply.rows, {})) {
    const char* comma = has_started_ ? "," : "";
    if (!has_started_) print_start(reply.headings);
    fmt::print(out_, "{}",
               request_.is_for_data() ? comma + unbroken(row)
                                      : table_of({&row, 1}, reply.headings, request_.form));
  }
}

void Printer::finish(commands::Reply& reply) {
  drain(reply);
  if (reply.headings.empty()) return;
  if (!has_started_) print_start(reply.headings);
  if (!request_.is_for_data())
    return print_now(table_of(reply.rows, reply.headings, request_.form), out_);
  if (warned_ > most_repeated_warnings)
    warnings_.push_back(fmt::format("and {} more, on standard error",
                                    with_commas(warned_ - most_repeated_warnings)));
  print_now(fmt::format("],\"warnings\":{}}}\n", unbroken(warnings_)), out_);
}

}  // namespace blendspace::cli
