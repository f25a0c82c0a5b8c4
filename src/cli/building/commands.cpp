#include "cli/command.hpp"

namespace blendspace::cli {

std::vector<Command> building_commands() { return {}; }

}  // namespace blendspace::cli
