#pragma once

#include "http/service.hpp"

namespace blendspace::server {

/// In OpenAPI 3, as JSON.
std::string describe(const Service& service);

}  // namespace blendspace::server
