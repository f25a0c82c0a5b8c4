#include "commands/reply.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/log.hpp"
#include "core/printable.hpp"

namespace blendspace::commands {

void Reply::add_all(Results results) {
  for (const std::string& warning : results.warnings) warn(warning);
  for (Value& row : results.rows) add(std::move(row));
}

void Reply::table(std::vector<Value> rows) {
  Headings headings;
  for (const auto& member : rows.at(0).items()) headings.push_back(member.key());
  begin(std::move(headings));
  add_all({std::move(rows)});
}

void Collector::warn(const std::string& warning) {
  log::warn(warning);
  results.warnings.push_back(warning);
}

void Collector::text(const std::string& printed) {
  if (whole.is_null()) whole = "";
  whole.get_ref<std::string&>() += printed;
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
