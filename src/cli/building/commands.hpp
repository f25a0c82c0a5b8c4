#pragma once

#include "cli/command.hpp"

namespace blendspace::cli {

Command build_command();
Command sweep_command();
Command tune_command();
Command update_command();

/// A flag for each key of a recipe but those in `left_out`, followed by `own`.
std::vector<Flag> recipe_flags(const std::vector<std::string>& left_out,
                               const std::vector<Flag>& own);

}  // namespace blendspace::cli
