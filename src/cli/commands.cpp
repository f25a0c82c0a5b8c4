#include <algorithm>

#include "commands/command.hpp"

namespace blendspace::cli {

const std::vector<Command>& all_commands() {
  static const std::vector<Command> all = [] {
    std::vector<Command> commands = building_commands();
    std::ranges::move(asking_commands(), std::back_inserter(commands));
    return commands;
  }();
  return all;
}

const Command& command_named(const std::string& name) {
  const auto command = std::ranges::find(all_commands(), name, &Command::name);
  if (command != all_commands().end()) return *command;
  const char* limit =
      building_commands().empty() ? " in this program, which was built for asking only" : "";
  fail<UsageError>("there is no command '{}'{}; `blendspace --help` lists them", name, limit);
}

}  // namespace blendspace::cli
