#pragma once

#include <string>

namespace blendspace::http {

/// What is served, in OpenAPI 3, as JSON.
std::string openapi();

}  // namespace blendspace::http
