#pragma once

#include <span>

#include "commands/command.hpp"

namespace blendspace::cli {

std::string overview(std::span<const commands::Command> commands);
std::string help(const commands::Command& command);
std::string man_page(std::span<const commands::Command> commands);
std::string bash_completion(std::span<const commands::Command> commands);

}  // namespace blendspace::cli
