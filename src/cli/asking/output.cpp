#include "cli/asking/output.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <string>
#include <vector>

namespace blendspace::cli {
namespace {

using Line = std::vector<std::string>;
bool is_table(const Json& value) {
  return value.is_array() && !value.empty() && value.front().is_object();
}

void add_lines(const Json& rows, std::size_t indent, std::vector<Line>& lines) {
  for (const Json& row : rows) {
    Line& line = lines.emplace_back(indent);
    for (const Json& value : row) {
      if (!is_table(value)) line.push_back(plain(value));
    }
    for (const Json& value : row) {
      if (is_table(value)) add_lines(value, indent + 1, lines);
    }
  }
}

std::size_t characters(const std::string& text) {
  return std::ranges::count_if(text, [](char c) { return (c & 0xC0) != 0x80; });
}

}  // namespace

std::string json_line(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string plain(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_number_float()) return fmt::format("{:.6g}", value.get<double>());
  if (!value.is_array()) return value.is_null() ? "" : value.dump();
  std::string text;
  for (const Json& each : value) text += (text.empty() ? "" : ", ") + plain(each);
  return text;
}

std::string tabulated(const Json& rows) {
  const bool terminal = isatty(STDOUT_FILENO) != 0;
  std::vector<Line> lines;
  if (terminal && !rows.empty()) {
    Line& header = lines.emplace_back();
    for (const auto& member : rows.front().items()) {
      if (!is_table(member.value())) header.push_back(member.key());
    }
  }
  add_lines(rows, 0, lines);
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

}  // namespace blendspace::cli
