#pragma once

#include <string>

#include "commands/request.hpp"
#include "http/parameters.hpp"
#include "http/served_model.hpp"

/// What lies behind /v1/COMMAND, /health and /openapi.json. Any thread may call these.
namespace blendspace::http {

/// @throws Refusal if no such command is served.
const commands::Command& served_command(const std::string& name);

/// @throws UsageError for a parameter that is not served, or a value that does not fit.
commands::Request request_of(const commands::Command& command, const Parameters& given);

/// The command's JSON. It and the errors call the model by its name, not by its path.
std::string answer_from(ServedModel& served, commands::Request request);

/// It has an `error` if the model cannot answer.
commands::Value health_of(ServedModel& served);

/// What is served, in OpenAPI 3.
std::string openapi();

}  // namespace blendspace::http
