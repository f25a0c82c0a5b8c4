#pragma once

#include <span>
#include <vector>

#include "ingest/records.hpp"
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

/// An option that has nothing to act on is never ignored in silence.

/// Local. Warns of options that the recipe's method has no use for. `tunes` is for `blendspace
/// tune`.
void check_method_options(const recipe::Recipe& recipe, bool tunes = false);

/// Local. `given[i]` was read for the source at `positions[i]`. An option that none of the sources
/// which have it can use gets a warning.
/// @throws UsageError instead, where the user must have meant another model than would be built.
void check_source_options(const recipe::Recipe& recipe, const std::vector<std::size_t>& positions,
                          const std::vector<ingest::Records>& given);

}  // namespace blendspace::pipeline
