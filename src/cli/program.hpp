#pragma once

#include <span>
#include <string>
#include <vector>

#include "commands/command.hpp"

namespace blendspace::cli {

/// Runs the command that the first word names, prints its answer or its error, and returns the exit
/// code.
int run_program(std::span<const commands::Command> all, const std::vector<std::string>& words);

}  // namespace blendspace::cli
