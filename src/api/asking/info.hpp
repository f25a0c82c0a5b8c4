#pragma once

#include <nlohmann/json_fwd.hpp>

#include "blendspace/blendspace.hpp"

namespace blendspace {

/// What `Model::info_json` has as text.
nlohmann::ordered_json info_of(const Model& opened);

}  // namespace blendspace
