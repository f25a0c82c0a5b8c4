#include <memory>
#include <vector>

#include "commands/command.hpp"

namespace blendspace::cli {

std::unique_ptr<Ranks> start_ranks() { return nullptr; }

std::unique_ptr<Ranks> borrow_ranks(std::optional<int> /*communicator*/) { return nullptr; }

std::vector<Command> building_commands() { return {}; }

}  // namespace blendspace::cli
