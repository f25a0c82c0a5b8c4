#pragma once

#include <string>
#include <vector>

#include "pipeline/prepared.hpp"
#include "pipeline/update.hpp"

namespace blendspace::pipeline {

/// Local. Spells the recipe's symmetric relations as `relations` does, and sorts them.
/// @throws UsageError for a name that stands for none of these.
void resolve_symmetric(recipe::Recipe& recipe, const std::vector<std::string>& relations);

/// Local.
/// @throws UsageError if an update changes the symmetric relations, and could not equal a rebuild.
void require_symmetric_can_change(const recipe::Recipe& before, const recipe::Recipe& now,
                                  const Change& change);

/// Collective. Resolves them, and adds their mirrors to the sources' blocks. Points out those that
/// the sources call symmetric and the recipe does not.
void apply_symmetric(Prepared& prepared);

/// Collective. As `learn`. If the settings name symmetric relations, it learns from an update of
/// the model that has them.
void learn_with_symmetric(parallel::Comm comm, const std::string& model, recipe::Settings settings);

}  // namespace blendspace::pipeline
