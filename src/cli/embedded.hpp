#pragma once

#include "commands/command.hpp"

namespace blendspace::cli {

/// Runs a command inside this process, and returns what it prints with --json. This is how the
/// server and the Python package give the very answers of the program.
///
/// A switch is set if it has no value, or `true`. Any thread may call it for a command that asks.
/// @throws UsageError for a flag that the command lacks, and whatever the command throws.
std::string run_for_json(const Command& command, Arguments arguments, const Ranks& ranks = {});

}  // namespace blendspace::cli
