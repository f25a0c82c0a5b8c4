#include "commands/building/building.hpp"

#include <algorithm>

#include "api/asking/state.hpp"

namespace blendspace::commands {
namespace {

Argument::Type argument_type(recipe::ValueType type) {
  using enum recipe::ValueType;
  if (type == flag) return Argument::Type::flag;
  if (type == list) return Argument::Type::list;
  return type == path || type == path_or_word ? Argument::Type::file : Argument::Type::text;
}

template <class Owner>
void add_options(const recipe::Options<Owner>& options, bool is_per_source,
                 std::vector<Argument>& arguments) {
  const Owner defaults;
  for (const recipe::Option<Owner>& option : options) {
    Argument& added = arguments.emplace_back(arg::flag(option.name, option.help));
    added.type = argument_type(option.type);
    added.is_per_source = is_per_source;
    if (option.name == "transpose") added.values = Argument::optional_name;
    if (added.type == Argument::Type::flag) continue;
    added.values = (is_per_source ? "[NAME=]" : "") + option.placeholder;
    if (const std::string usual = option.get(defaults); !usual.empty())
      added.help += fmt::format(" (default: {})", usual);
  }
}

}  // namespace

Command with_recipe(Command command, const std::function<bool(const std::string&)>& wanted) {
  static const std::vector<Argument> of_recipe = [] {
    std::vector<Argument> all;
    add_options(recipe::build_options(), false, all);
    all.push_back(arg::file("bridge",
                            "link the concepts of sources A and B, from two label columns and an "
                            "optional weight; --weight A:B=W weighs it",
                            "A:B=PATH"));
    all.push_back(arg::file("recipe", "read sources and options from TOML; flags override it"));
    add_options(recipe::source_options(), true, all);
    return all;
  }();
  for (const Argument& each : of_recipe) {
    if (wanted(each.name) && command.argument(each.name) == nullptr)
      command.arguments.push_back(each);
  }
  command.takes = Takes::sources;
  command.launch = Launch::always;
  return command;
}

std::function<bool(const std::string&)> shared_keys_but(std::vector<std::string> unwanted) {
  unwanted.insert(unwanted.end(), {"align-to", "checkpoint", "checkpoint-every"});
  for (const recipe::OptionInfo& option : recipe::learning_options())
    unwanted.push_back(option.name);
  return [unwanted](const std::string& key) { return std::ranges::count(unwanted, key) == 0; };
}

recipe::Settings settings_of(const Request& request) {
  recipe::Settings settings;
  for (const Argument& argument : request.command().arguments) {
    if (auto values = request.texts(argument.name); !values.empty() && argument.name != "dry-run")
      settings[argument.name] = std::move(values);
  }
  return settings;
}

Request request_of(const std::string& command, std::vector<std::string> words,
                   const BuildOptions& options) {
  Request request(command_named(command));
  request.words = std::move(words);
  std::map<std::string, std::vector<Scalar>> given;
  for (const auto& [name, value] : options) given[name].emplace_back(value);
  for (const auto& [name, values] : given) {
    const Argument* argument = request.command().argument(name);
    // The library has a function of its own for a dry run.
    if (argument == nullptr || name == "dry-run")
      fail<UsageError>("there is no option '{}'; use the long names of `blendspace {} --help`",
                       name, command);
    request.set(*argument, values);
  }
  return request;
}

void describe_output(const std::string& path, const Request& request, Reply& reply) {
  if (request.is_for_data()) request.ranks->on_first([&] { reply.record = info_of(Model(path)); });
}

}  // namespace blendspace::commands
