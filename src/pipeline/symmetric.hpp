#pragma once

#include <string>
#include <vector>

#include "pipeline/prepared.hpp"

namespace blendspace::pipeline {

/// Local. Spells the recipe's symmetric relations as `relations` does, and sorts them.
/// @throws UsageError for a name that stands for none of these.
void resolve_symmetric(recipe::Recipe& recipe, const std::vector<std::string>& relations);

/// Local. Whether an update has removed records, and with them perhaps their mirrors.
bool has_removals(const recipe::Recipe& recipe);

/// Collective. Resolves them, and adds their mirrors to the sources' blocks. Points out those that
/// the sources call symmetric and the recipe does not.
void apply_symmetric(Prepared& prepared);

}  // namespace blendspace::pipeline
