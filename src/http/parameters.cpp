#include "http/http.hpp"

#include <arpa/inet.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <set>

#include "core/strings.hpp"

namespace blendspace::http {
namespace {

using nlohmann::json;

/// The library's own parser sorts the parameters and drops repeats, and `dog bark dog` has both.
std::string decoded(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    unsigned char byte = text[i] == '+' ? ' ' : text[i];
    if (byte == '%') {
      const std::string_view digits = text.substr(i + 1, 2);
      if (std::from_chars(digits.data(), digits.data() + digits.size(), byte, 16).ptr !=
          digits.data() + 2)
        throw UsageError(
            "a % in the address is not followed by two hexadecimal digits; write it as %25");
      i += 2;
    }
    plain += static_cast<char>(byte);
  }
  return plain;
}

void add(const std::string& name, std::string value, Parameters& given) {
  given[name].push_back(std::move(value));
  std::size_t count = 0;
  for (const auto& each : given) count += each.second.size();
  if (count > most_values)
    fail<UsageError>("there are more than {} values, which is the limit; send fewer", most_values);
}

void add_json_value(const std::string& name, const json& value, Parameters& given) {
  if (value.is_object())
    fail<UsageError>("'{}' is an object; give a string, a number, true or a list", name);
  if (value.is_array()) {
    for (const json& each : value) add_json_value(name, each, given);
  } else if (!value.is_null()) {
    add(name, value.is_string() ? value.get<std::string>() : value.dump(), given);
  }
}

/// A row's values by their keys, or for a list by their positions.
std::map<std::string, std::string> fields_of(const std::string& name, const json& row) {
  std::map<std::string, std::string> fields;
  for (const auto& field : row.items()) {
    if (field.value().is_structured())
      fail<UsageError>("a row of '{}' has a list within it; give strings and numbers", name);
    if (!field.value().is_null())
      fields[row.is_structured() ? field.key() : "0"] =
          field.value().is_string() ? field.value().get<std::string>() : field.value().dump();
  }
  return fields;
}

input::Frame table_of(const std::string& name, const json& rows) {
  const bool has_keys = rows.is_array() && !rows.empty() && rows.front().is_object();
  const auto is_like_first = [&](const json& row) { return row.is_object() == has_keys; };
  if (!rows.is_array() || rows.empty() || !std::ranges::all_of(rows, is_like_first))
    fail<UsageError>(
        "'{}' takes a list of rows, which are all lists or all objects; no request can name a file",
        name);
  std::vector<std::map<std::string, std::string>> all;
  std::set<std::string> keys;
  for (const json& row : rows) {
    for (const auto& field : all.emplace_back(fields_of(name, row))) keys.insert(field.first);
  }
  constexpr std::size_t widest_row = 9;
  if (keys.empty() || keys.size() > widest_row)
    fail<UsageError>("a row of '{}' has from 1 to {} values", name, widest_row);
  input::Frame frame{.name = name, .total_rows = std::ssize(all)};
  for (const std::string& key : keys) {
    StringTable column;
    for (auto& fields : all) column.push_back(fields[key]);
    frame.columns.emplace_back(std::move(column));
    if (has_keys) frame.headings.push_back(key);
  }
  frame.hash = frame.hash_of_rows();
  frame.head = frame.texts(frame.head_rows());
  return frame;
}

bool is_address(const std::string& name) {
  std::array<unsigned char, sizeof(in6_addr)> bytes{};
  return inet_pton(AF_INET, name.c_str(), bytes.data()) == 1 ||
         inet_pton(AF_INET6, name.c_str(), bytes.data()) == 1;
}

}  // namespace

void add_from_target(std::string_view target, Parameters& given) {
  const std::size_t mark = target.find('?');
  if (mark == std::string_view::npos) return;
  for (const std::string_view pair : split(target.substr(mark + 1), '&')) {
    const std::size_t equals = std::min(pair.size(), pair.find('='));
    if (!pair.empty())
      add(decoded(pair.substr(0, equals)), decoded(pair.substr(std::min(pair.size(), equals + 1))),
          given);
  }
}

Tables add_from_json(std::string_view body, const commands::Command& command, Parameters& given) {
  // The lists of `feature` are the deepest that mean anything.
  constexpr int deepest = 3;
  const auto within_depth = [](int depth, json::parse_event_t /*event*/, json& /*parsed*/) {
    if (depth > deepest) throw UsageError("the JSON is nested too deeply; give a flat object");
    return true;
  };
  json object;
  try {
    object = json::parse(body, within_depth);
  } catch (const json::exception& error) {
    const std::string_view cause = error.what();
    fail<UsageError>("the body is not valid JSON:{}", cause.substr(cause.find(']') + 1));
  }
  if (!object.is_object())
    throw UsageError(R"(the body must be a JSON object, such as {"arg": ["dog"], "top": 5})");
  Tables tables;
  for (const auto& member : object.items()) {
    std::string name = member.key();
    std::ranges::replace(name, '_', '-');
    const commands::Argument* argument = command.argument(name);
    if (argument == nullptr || !argument->takes_rows) {
      add_json_value(member.key(), member.value(), given);
    } else if (!member.value().is_null()) {
      tables.emplace(name, table_of(name, member.value()));
    }
  }
  return tables;
}

bool is_allowed_host(std::string_view header, const Listening& settings) {
  const bool is_bracketed = header.starts_with('[');
  const std::string name = lower_ascii(is_bracketed ? header.substr(1, header.find(']') - 1)
                                                    : header.substr(0, header.find(':')));
  const auto is_named = [&](const std::string& allowed) { return lower_ascii(allowed) == name; };
  return is_address(name) || name == "localhost" || is_named(settings.host) ||
         std::ranges::any_of(settings.allowed_hosts, is_named);
}

}  // namespace blendspace::http
