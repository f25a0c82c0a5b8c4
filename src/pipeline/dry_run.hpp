#pragma once

#include "blendspace/measures.hpp"
#include "recipe/recipe.hpp"

namespace blendspace::pipeline {

/// Local. What a build would need on at least so many ranks, and a Slurm header that provides it.
BuildEstimate dry_run(const recipe::Recipe& recipe, int launched_ranks);

}  // namespace blendspace::pipeline
