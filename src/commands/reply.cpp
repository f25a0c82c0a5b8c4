#include "commands/reply.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/printable.hpp"

namespace blendspace::commands {

void Reply::add(Results more) {
  std::ranges::move(more.rows, std::back_inserter(rows));
  std::ranges::move(more.warnings, std::back_inserter(warnings));
  drain(*this);
}

void Reply::set_table(std::vector<Value> table) {
  rows = std::move(table);
  for (const auto& member : rows.at(0).items()) headings.push_back(member.key());
}

Value document_of(const std::vector<std::string>& query, Results results) {
  Value document{{"query", query}, {"results", Value::array()}, {"warnings", results.warnings}};
  document["results"].get_ref<Value::array_t&>() = std::move(results.rows);
  if (results.error) document["error"] = *results.error;
  return document;
}

std::string json_line(const Value& value) {
  return with_wide_controls_escaped(value.dump(-1, ' ', false, Value::error_handler_t::replace)) +
         "\n";
}

std::string plain(const Value& value) {
  if (value.is_string()) return printable(value.get_ref<const std::string&>());
  if (value.is_number_float()) return fmt::format("{:.6g}", value.get<double>());
  if (!value.is_array()) return value.is_null() ? "" : value.dump();
  std::string text;
  for (const Value& each : value) text += (text.empty() ? "" : ", ") + plain(each);
  return text;
}

std::string packed(const Value& value) {
  std::string bytes;
  Value::to_cbor(value, bytes);
  return bytes;
}

Value unpacked(std::string_view bytes) { return Value::from_cbor(bytes); }

}  // namespace blendspace::commands
