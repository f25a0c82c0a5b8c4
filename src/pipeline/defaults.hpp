#pragma once

#include <span>

#include "model/description.hpp"
#include "recipe/recipe.hpp"

namespace blendspace::pipeline {

/// Local. Refuses, before any work, what cannot be carried out.
/// @throws UsageError
void validate(const recipe::Recipe& recipe);

/// Local. The weight of the neighbour columns of a source of assertions.
double default_neighbours(const recipe::Recipe& recipe);

/// Local. Settles the defaults that depend on what the sources hold.
void resolve_defaults(recipe::Recipe& recipe, std::span<const model::SourceSummary> sources);

}  // namespace blendspace::pipeline
