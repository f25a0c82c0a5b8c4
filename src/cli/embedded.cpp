#include "cli/embedded.hpp"

#include <algorithm>

#include "cli/output.hpp"
#include "core/strings.hpp"
#include "recipe/option.hpp"

namespace blendspace::cli {

std::string run_for_json(const Command& command, Arguments arguments, const Ranks& ranks) {
  for (auto& [name, values] : std::exchange(arguments.flags, {})) {
    const auto flag = std::ranges::find(command.flags, name, &Flag::name);
    if (flag == command.flags.end()) {
      std::vector<std::string> known;
      for (const Flag& each : command.flags) known.push_back(each.name);
      fail<UsageError>("{} has no option '{}'; it takes {}", command.name, name, join(known, ", "));
    }
    if (!flag->values.empty()) {
      if (values.empty()) fail<UsageError>("--{} needs {}", name, flag->values);
      arguments.flags[name] = std::move(values);
    } else if (values.empty() || values.back().empty() ||
               recipe::detail::parse_flag(name, lower_ascii(values.back()))) {
      arguments.flags[name] = {};
    }
  }
  arguments.flags["json"] = {};
  std::string printed;
  const Redirection redirection(printed);
  command.run(arguments, ranks);
  return printed;
}

}  // namespace blendspace::cli
