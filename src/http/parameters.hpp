#pragma once

#include <string_view>

#include "http/service.hpp"

namespace blendspace::server {

/// Adds the `arg` and flags of a request's target, in their order and with their repeats.
/// @throws Refusal
void add_from_target(std::string_view target, Query& query);

/// Adds those of a JSON object, whose members are strings, numbers, truth values or lists of such.
/// @throws Refusal
void add_from_json(std::string_view body, Query& query);

/// Whether a Host header names this machine in a way that no other site's page can bring about.
bool is_allowed_host(std::string_view header, const Settings& settings);

}  // namespace blendspace::server
