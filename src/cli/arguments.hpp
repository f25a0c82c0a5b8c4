#pragma once

#include <map>
#include <string>
#include <vector>

#include "commands/request.hpp"

namespace blendspace::cli {

struct CommandLine {
  std::vector<std::string> positional;
  /// Each flag that was given, with the values of all its occurrences in order.
  std::map<std::string, std::vector<std::string>> flags = {};

  bool has(const std::string& flag) const { return flags.contains(flag); }
};

/// The command's own arguments, and the flags that only the command line has.
std::vector<commands::Argument> all_flags(const commands::Command& command);
/// Its short form, or 0.
char letter_of(const commands::Argument& flag);

/// @throws UsageError for an unknown or abbreviated flag, or a missing value.
CommandLine parse(const commands::Command& command, const std::vector<std::string>& words);

/// @throws UsageError for a missing model, or a value that does not fit.
commands::Request request_of(const commands::Command& command, const CommandLine& line,
                             bool is_terminal);
/// Appends the line's words, and lets its flags replace those that the request has.
void add_to(commands::Request& request, const CommandLine& line);

}  // namespace blendspace::cli
