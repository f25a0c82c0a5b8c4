#include "commands/building/commands.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "cli/asking/commands.hpp"
#include "recipe/recipe.hpp"

namespace blendspace::cli {
namespace {

template <class Owner>
void add_flags(std::vector<Flag>& flags, const recipe::Options<Owner>& options,
               const std::string& scope) {
  const Owner defaults;
  for (const recipe::Option<Owner>& option : options) {
    const bool is_switch = option.type == recipe::ValueType::flag;
    const std::string value = is_switch ? "" : option.get(defaults);
    flags.push_back(
        {option.name,
         is_switch ? std::string(option.name == "transpose" ? optional_name : "")
                   : scope + option.placeholder,
         value.empty() ? option.help : fmt::format("{} (default: {})", option.help, value),
         option.name == "rank"     ? 'k'
         : option.name == "output" ? 'o'
                                   : '\0'});
  }
}

}  // namespace

std::vector<Flag> recipe_flags(api::Task task, const std::vector<Flag>& own) {
  std::vector<Flag> flags;
  add_flags(flags, recipe::build_options(), "");
  flags.push_back({"bridge", "A:B=PATH",
                   "link the concepts of sources A and B, from two label columns and an optional "
                   "weight; --weight A:B=W weighs it"});
  flags.push_back({"recipe", "FILE", "read sources and options from TOML; flags override it"});
  add_flags(flags, recipe::source_options(), "[NAME=]");
  std::erase_if(flags, [&](const Flag& flag) {
    return !takes_recipe_option(task, flag.name) ||
           std::ranges::count(own, flag.name, &Flag::name) > 0;
  });
  flags.insert(flags.begin(), own.begin(), own.end());
  return flags;
}

BuildOptions options_of(const Arguments& arguments) {
  constexpr std::array about_printing{"json", "quiet", "header", "dry-run"};
  BuildOptions options;
  for (const auto& [name, values] : arguments.flags) {
    if (std::ranges::count(about_printing, name) > 0) continue;
    if (values.empty()) options.emplace_back(name, "");
    for (const std::string& value : values) options.emplace_back(name, value);
  }
  return options;
}

void describe_output(const std::string& path, const Arguments& arguments, const Ranks& ranks) {
  if (arguments.has("json")) ranks.on_first([&] { print_info(Model(path), arguments); });
}

std::vector<Command> building_commands() {
  return {build_command(),  learn_command(),    split_command(), sweep_command(), tune_command(),
          update_command(), complete_command(), audit_command(), align_command()};
}

}  // namespace blendspace::cli
