#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"
#include "recipe/recipe.hpp"

namespace blendspace::cli {

Command build_command();
Command learn_command();
Command split_command();
Command sweep_command();
Command tune_command();
Command update_command();

/// Local. What a build would need, and a Slurm header that provides it.
void print_dry_run(const recipe::Recipe& recipe, int launched_ranks, bool as_json);

/// `names`, and those of the options that only `build --learn` has a use for.
std::vector<std::string> and_learning(std::vector<std::string> names);

/// A flag for each key of a recipe but those in `left_out`, followed by `own`.
std::vector<Flag> recipe_flags(const std::vector<std::string>& left_out,
                               const std::vector<Flag>& own);

}  // namespace blendspace::cli
