#include "core/version.hpp"
#include "http/http.hpp"

namespace blendspace::http {
namespace {

using commands::Argument;
using commands::Value;

Value list_of(const Value& items) { return {{"type", "array"}, {"items", items}}; }
Value in_json(const Value& schema) { return {{"application/json", {{"schema", schema}}}}; }

Value schema_of(const Argument& argument) {
  using enum Argument::Type;
  Value schema{{"type", "string"}};
  if (argument.type == list) return list_of(schema);
  if (argument.type == flag) schema["type"] = "boolean";
  if (argument.type == real) schema["type"] = "number";
  if (argument.type == integer) schema = {{"type", "integer"}, {"minimum", argument.least}};
  if (!argument.choices().empty()) schema["enum"] = argument.choices();
  if (argument.usual)
    std::visit([&](const auto& usual) { schema["default"] = usual; }, *argument.usual);
  return schema;
}

Value responses() {
  const Value refusal{{"type", "object"}, {"properties", {{"error", {{"type", "string"}}}}}};
  return {
      {"200",
       {{"description", "What the command prints with --json"},
        {"content", in_json({{"type", "object"}})}}},
      {"default",
       {{"description", "A refusal, with its cause and remedy"}, {"content", in_json(refusal)}}}};
}

Value operations_of(const commands::Command& command) {
  Value parameters = Value::array();
  Value properties = Value::object();
  const auto add = [&](const std::string& name, const std::string& help, const Value& schema) {
    parameters.push_back(
        {{"name", name}, {"in", "query"}, {"description", help}, {"schema", schema}});
    properties[name] = schema;
  };
  if (const std::size_t space = command.usage.find(' '); space != std::string::npos)
    add("arg", command.usage.substr(space + 1), list_of({{"type", "string"}}));
  for (const Argument& each : command.arguments) {
    if (each.takes_rows) {
      (properties[each.name] = list_of(Value::object()))["description"] = each.help;
    } else if (each.is_served()) {
      add(each.name, each.help, schema_of(each));
    }
  }
  const Value body{{"content", in_json({{"type", "object"}, {"properties", properties}})}};
  return {{"get",
           {{"operationId", command.name},
            {"description", command.summary},
            {"parameters", parameters},
            {"responses", responses()}}},
          {"post",
           {{"operationId", command.name + "ByPost"},
            {"description", command.summary},
            {"requestBody", body},
            {"responses", responses()}}}};
}

}  // namespace

std::string openapi() {
  Value paths;
  for (const commands::Command& command : commands::all_commands()) {
    if (command.is_served) paths["/v1/" + command.name] = operations_of(command);
  }
  paths["/health"]["get"] = {
      {"operationId", "health"},
      {"responses",
       {{"200", {{"description", "Which model is served, and what it can be asked"}}},
        {"503", {{"description", "The same, with an `error` that keeps it from answering"}}}}}};
  return Value{{"openapi", "3.0.3"},
               {"info", {{"title", "Blendspace"}, {"version", program_version()}}},
               {"paths", paths}}
      .dump();
}

}  // namespace blendspace::http
