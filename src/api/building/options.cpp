#include "api/building/options.hpp"

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "pipeline/learn.hpp"

namespace blendspace::api {
namespace {

template <class Options>
const recipe::OptionInfo* option_named(const Options& options, const std::string& name) {
  const auto found = std::ranges::find(options, name, &recipe::OptionInfo::name);
  return found != options.end() ? &*found : nullptr;
}

const recipe::OptionInfo* recipe_option(const std::string& name) {
  const recipe::OptionInfo* of_build = option_named(recipe::build_options(), name);
  return of_build != nullptr ? of_build : option_named(recipe::source_options(), name);
}

}  // namespace

bool takes_recipe_option(Task task, const std::string& name) {
  const auto is_among = [&](const std::vector<std::string>& names) {
    return std::ranges::count(names, name) > 0;
  };
  if (recipe_option(name) == nullptr && !is_among({"bridge", "recipe"})) return false;
  const bool serves_one_model = option_named(recipe::learning_options(), name) != nullptr ||
                                is_among({"align-to", "checkpoint", "checkpoint-every"});
  switch (task) {
    case Task::learn:
      return name == "symmetric" || is_among(pipeline::learn_options());
    case Task::update:
      return !serves_one_model && name != "recipe";
    case Task::tune:
      return !serves_one_model && !is_among({"store", "ontology", "depth", "train"});
    case Task::sweep:
      return !serves_one_model && !is_among({"method", "store"});
    case Task::split:
      return is_among({"output", "seed"}) ||
             option_named(recipe::reading_options(), name) != nullptr;
    case Task::build:
      break;
  }
  return true;
}

recipe::Settings settings_of(Task task, const BuildOptions& options,
                             const std::vector<std::string>& own) {
  constexpr std::array commands{"build", "learn", "update", "tune", "sweep", "split"};
  recipe::Settings settings;
  for (const auto& [name, value] : options) {
    if (!takes_recipe_option(task, name) && std::ranges::count(own, name) == 0)
      fail<UsageError>("there is no option '{}'; use the long names of `blendspace {} --help`",
                       name, commands.at(static_cast<std::size_t>(task)));
    const recipe::OptionInfo* option = recipe_option(name);
    const bool is_switch = option != nullptr && option->type == recipe::ValueType::flag;
    settings[name].push_back(is_switch && value.empty() ? "true" : value);
  }
  return settings;
}

}  // namespace blendspace::api
