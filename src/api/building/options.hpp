#pragma once

#include <string>
#include <vector>

#include "blendspace/blendspace.hpp"
#include "recipe/settings.hpp"

namespace blendspace::api {

enum class Task { build, learn, update, tune, sweep, split };

/// Whether a task takes this key of a recipe. Its flags and its options in the library both follow
/// this.
bool takes_recipe_option(Task task, const std::string& name);

/// `own` names the task's options that are no keys of a recipe.
/// @throws UsageError for an option that it does not take.
recipe::Settings settings_of(Task task, const BuildOptions& options,
                             const std::vector<std::string>& own = {});

}  // namespace blendspace::api
