#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "http/limits.hpp"

namespace blendspace::http {

/// Each name of a request, `arg` among them, with all its values in order.
using Parameters = std::map<std::string, std::vector<std::string>>;

/// Adds the `arg` and flags of a request's target, in their order and with their repeats.
/// @throws Refusal
void add_from_target(std::string_view target, Parameters& given);

/// Adds those of a JSON object, whose members are strings, numbers, truth values or lists of such.
/// @throws Refusal
void add_from_json(std::string_view body, Parameters& given);

/// Whether a Host header names this machine in a way that no other site's page can bring about.
bool is_allowed_host(std::string_view header, const Listening& settings);

}  // namespace blendspace::http
