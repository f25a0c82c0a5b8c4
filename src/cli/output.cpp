#include "cli/output.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <string>
#include <vector>

#include "core/launcher.hpp"
#include "core/printable.hpp"
#include "core/strings.hpp"
#include "text/fields.hpp"

namespace blendspace::cli {
namespace {

thread_local std::string* redirected = nullptr;

using Line = std::vector<std::string>;

bool is_table(const Json& value) {
  return value.is_array() && !value.empty() && value.front().is_object();
}

/// Text is protected, so that it reads back, and so that a spreadsheet keeps it as text.
std::string field_of(const Json& value) {
  const bool is_text = (value.is_array() && !value.empty() ? value.front() : value).is_string();
  return is_text ? text::tsv_field(plain(value)) : plain(value);
}

void add_lines(const Json& rows, std::size_t indent, bool terminal, std::vector<Line>& lines) {
  for (const Json& row : rows) {
    Line& line = lines.emplace_back(indent);
    for (const Json& value : row) {
      if (!is_table(value)) line.push_back(terminal ? plain(value) : field_of(value));
    }
    for (const Json& value : row) {
      if (is_table(value)) add_lines(value, indent + 1, terminal, lines);
    }
  }
}

/// R takes a quote anywhere in a field for the start of a quotation.
std::string quoted_if_needed(const std::string& field) {
  const std::size_t quote = field.find('"');
  return quote == 0 || quote == std::string::npos ? field : text::in_quotes(field);
}

/// `inner` is one object of the row's list, or null.
std::string line_of(const Json& row, const Json& inner, const Columns& columns) {
  std::vector<std::string> fields;
  for (const std::string& column : columns) {
    const std::size_t dot = column.find('.');
    const Json& owner = dot == std::string::npos ? row : inner;
    const std::string key = column.substr(dot + 1);
    fields.push_back(owner.contains(key) ? quoted_if_needed(field_of(owner[key])) : "");
  }
  return join(fields, "\t") + "\n";
}

std::size_t characters(const std::string& text) {
  return std::ranges::count_if(text, [](char c) { return (c & 0xC0) != 0x80; });
}

}  // namespace

std::string json_line(const Json& value) {
  return with_wide_controls_escaped(value.dump(-1, ' ', false, Json::error_handler_t::replace)) +
         "\n";
}

std::string plain(const Json& value) {
  if (value.is_string()) return printable(value.get_ref<const std::string&>());
  if (value.is_number_float()) return fmt::format("{:.6g}", value.get<double>());
  if (!value.is_array()) return value.is_null() ? "" : value.dump();
  std::string text;
  for (const Json& each : value) text += (text.empty() ? "" : ", ") + plain(each);
  return text;
}

bool is_terminal() {
  // mpirun gives its processes a terminal even when its own output goes to a file.
  return isatty(STDOUT_FILENO) != 0 && !has_launcher();
}

Redirection::Redirection(std::string& printed) { redirected = &printed; }
Redirection::~Redirection() { redirected = nullptr; }

void print_result(std::string_view text) {
  if (redirected != nullptr) {
    redirected->append(text);
  } else {
    fmt::print("{}", text);
  }
}

void print_now(const std::string& text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
    fail("cannot write to standard output: {}", std::strerror(errno));
}

std::string tabulated(const Json& rows) {
  const bool terminal = is_terminal();
  std::vector<Line> lines;
  if (terminal && !rows.empty()) {
    Line& header = lines.emplace_back();
    for (const auto& member : rows.front().items()) {
      if (!is_table(member.value())) header.push_back(member.key());
    }
  }
  add_lines(rows, 0, terminal, lines);
  std::vector<std::size_t> widths;
  for (const Line& line : lines) {
    widths.resize(std::max(widths.size(), line.size()));
    for (std::size_t i = 0; i + 1 < line.size(); ++i)
      widths[i] = std::max(widths[i], characters(line[i]));
  }
  std::string text;
  for (const Line& line : lines) {
    for (std::size_t i = 0; i < line.size(); ++i) {
      text += line[i];
      if (i + 1 < line.size())
        text += terminal ? std::string(widths[i] + 2 - characters(line[i]), ' ') : "\t";
    }
    text += '\n';
  }
  return text;
}

std::string header_line(const Columns& columns) {
  std::string line = join(columns, "\t") + "\n";
  std::ranges::replace(line, '.', '_');
  return line;
}

std::string in_columns(const Json& rows, const Columns& columns) {
  std::string text;
  for (const Json& row : rows) {
    const auto list = std::find_if(row.begin(), row.end(), is_table);
    if (list == row.end()) {
      text += line_of(row, Json(), columns);
      continue;
    }
    for (const Json& inner : *list) text += line_of(row, inner, columns);
  }
  return text;
}

std::string table_for(const Arguments& arguments, const Json& rows, const Columns& columns) {
  return arguments.has("header") ? header_line(columns) + in_columns(rows, columns)
                                 : tabulated(rows);
}

}  // namespace blendspace::cli
