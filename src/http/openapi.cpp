#include "http/openapi.hpp"

#include <nlohmann/json.hpp>

namespace blendspace::server {
namespace {

using Json = nlohmann::ordered_json;

Json list_of(const Json& items) { return {{"type", "array"}, {"items", items}}; }
Json in_json(const Json& schema) { return {{"application/json", {{"schema", schema}}}}; }

Json schema_of(const Parameter& flag) {
  if (flag.values.empty()) return {{"type", "boolean"}};
  if (flag.values == "N") return {{"type", "integer"}, {"minimum", 1}};
  const Json text{{"type", "string"}};
  const bool is_repeated = flag.help.find("may be repeated") != std::string::npos;
  return is_repeated ? list_of(text) : text;
}

Json responses() {
  const Json refusal{{"type", "object"}, {"properties", {{"error", {{"type", "string"}}}}}};
  return {
      {"200",
       {{"description", "What the command prints with --json"},
        {"content", in_json({{"type", "object"}})}}},
      {"default",
       {{"description", "A refusal, with its cause and remedy"}, {"content", in_json(refusal)}}}};
}

Json operations_of(const Endpoint& endpoint) {
  Json parameters = Json::array();
  Json properties = Json::object();
  const auto add = [&](const std::string& name, const std::string& help, const Json& schema) {
    parameters.push_back(
        {{"name", name}, {"in", "query"}, {"description", help}, {"schema", schema}});
    properties[name] = schema;
  };
  if (!endpoint.arguments.empty()) add("arg", endpoint.arguments, list_of({{"type", "string"}}));
  for (const Parameter& flag : endpoint.flags) add(flag.name, flag.help, schema_of(flag));
  const Json body{{"content", in_json({{"type", "object"}, {"properties", properties}})}};
  return {{"get",
           {{"operationId", endpoint.name},
            {"description", endpoint.summary},
            {"parameters", parameters},
            {"responses", responses()}}},
          {"post",
           {{"operationId", endpoint.name + "ByPost"},
            {"description", endpoint.summary},
            {"requestBody", body},
            {"responses", responses()}}}};
}

}  // namespace

std::string describe(const Service& service) {
  Json paths;
  for (const Endpoint& endpoint : service.endpoints)
    paths["/v1/" + endpoint.name] = operations_of(endpoint);
  paths["/health"]["get"] = {
      {"operationId", "health"},
      {"responses",
       {{"200", {{"description", "Which model is served, and what it can be asked"}}},
        {"503", {{"description", "The same, with an `error` that keeps it from answering"}}}}}};
  return Json{{"openapi", "3.0.3"},
              {"info", {{"title", "Blendspace"}, {"version", service.version}}},
              {"paths", paths}}
      .dump();
}

}  // namespace blendspace::server
