#pragma once

#include <span>

#include "commands/command.hpp"

namespace blendspace::cli {

std::string overview(std::span<const Command> commands);
std::string help(const Command& command);
std::string man_page(std::span<const Command> commands);
std::string bash_completion(std::span<const Command> commands);

}  // namespace blendspace::cli
