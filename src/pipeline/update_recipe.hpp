#pragma once

#include "pipeline/update.hpp"

#include <string>

namespace blendspace::pipeline {

/// Local. The stored recipe without the removed sources, where each source has its new paths alone.
/// @throws UsageError for a setting that the stored cells cannot follow.
recipe::Recipe changed_recipe(const recipe::Recipe& stored, const Change& change);

/// Local. Whether this argument of --remove names a whole source.
bool names_source(const recipe::Recipe& stored, const std::string& removed);

}  // namespace blendspace::pipeline
