#include "recipe/settings.hpp"

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include "core/error.hpp"
#include "core/strings.hpp"

namespace blendspace::recipe {
namespace {

const std::vector<std::string>& values_of(const Settings& settings, const std::string& name) {
  static const std::vector<std::string> none;
  const auto found = settings.find(name);
  return found != settings.end() ? found->second : none;
}

/// "data/conceptnet4-en/" gives conceptnet4-en, and "a/train.tsv.gz" gives train.
std::string name_after(const std::string& path, const Recipe& recipe) {
  if (path == "-") return name_after("stdin", recipe);
  std::string stem = is_frame(path) ? split(path, '\'').at(1) : "source";
  for (const auto& part : std::filesystem::path(path)) {
    const std::string text = part.string().substr(0, part.string().find('.'));
    if (is_source_name(text)) stem = text;
  }
  std::string name = stem;
  const auto taken = [&] { return std::ranges::count(recipe.sources, name, &Source::name) > 0; };
  for (int copy = 2; taken(); ++copy) name = fmt::format("{}-{}", stem, copy);
  return name;
}

/// Splits `A:B=VALUE`.
std::optional<std::pair<Bridge, std::string>> split_bridge_argument(const std::string& argument) {
  const std::size_t equals = argument.find('=');
  const auto bridge = bridge_named(argument.substr(0, equals));
  if (!bridge || equals == std::string::npos) return std::nullopt;
  return std::pair(*bridge, argument.substr(equals + 1));
}

Bridge* find_bridge(Recipe& recipe, const Bridge& wanted) {
  const auto found = std::ranges::find(recipe.bridges, wanted.name(), &Bridge::name);
  return found != recipe.bridges.end() ? &*found : nullptr;
}

void add_bridge(Recipe& recipe, const std::string& argument) {
  const auto parts = split_bridge_argument(argument);
  if (!parts) fail<UsageError>("--bridge takes A:B=PATH for sources A and B, not '{}'", argument);
  Bridge* known = find_bridge(recipe, parts->first);
  (known != nullptr ? *known : recipe.bridges.emplace_back(parts->first)).path = parts->second;
}

/// Whether the value was `A:B=W`.
bool weigh_bridge(Recipe& recipe, const std::string& value) {
  const auto parts = split_bridge_argument(value);
  if (!parts) return false;
  Bridge* bridge = find_bridge(recipe, parts->first);
  if (bridge == nullptr)
    fail<UsageError>("--weight {} names no bridge; add it with --bridge", value);
  bridge->weight = detail::parse_real("weight", parts->second, Range::non_negative);
  return true;
}

/// A second value would take the place of the first, and so drop a file.
void refuse_repeats(const OptionInfo& option, const std::vector<std::string>& values) {
  std::set<std::string> sources;
  for (const std::string& argument : values) {
    if (!sources.insert(split_source_argument(argument).first).second)
      fail<UsageError>(
          "--{} was given twice for one source; give a folder or a quoted glob for several files",
          option.name);
  }
}

void apply_per_source(Recipe& recipe, const Option<Source>& option,
                      std::vector<std::string> values) {
  // A value for one source wins over a value for all, wherever it stands.
  std::stable_partition(values.begin(), values.end(), [](const std::string& value) {
    return split_source_argument(value).first.empty();
  });
  if (option.name == descriptions_format || option.name == attributes_format ||
      option.name == same_format)
    refuse_repeats(option, values);
  for (const std::string& argument : values) {
    if (option.name == "weight" && weigh_bridge(recipe, argument)) continue;
    auto [name, value] = split_source_argument(argument);
    // A switch takes a bare NAME too.
    if (option.type == ValueType::flag && name.empty() && value != "true" && value != "false")
      name = std::exchange(value, "true");
    if (!name.empty()) {
      option.set(recipe.sources[recipe.source_index(name)], value);
      continue;
    }
    option.set(recipe.source_defaults, value);
    for (Source& source : recipe.sources) option.set(source, value);
  }
}

/// Calls `visit(key, path)` for every path of the recipe, with the key that TOML has for it. It may
/// change the path.
void for_each_path(Recipe& recipe,
                   const std::function<void(std::string_view, std::string&)>& visit) {
  const auto in_options = [&](const auto& options, auto& owner) {
    for (const auto& option : options) {
      std::string value = option.get(owner);
      if (value.empty() || !option.is_path(value)) continue;
      visit(option.name, value);
      option.set(owner, value);
    }
  };
  const auto in_files = [&](Reading& reading) {
    for (std::string& path : reading.paths) visit("path", path);
    for (std::string& path : reading.skipped) visit("skip", path);
    in_options(reading_options(), reading);
  };
  in_options(build_options(), recipe);
  for (Bridge& bridge : recipe.bridges) in_options(bridge_options(), bridge);
  for (Source& source : recipe.sources) {
    in_files(source.reading);
    for (Change& change : source.changes) in_files(change.files);
  }
}

}  // namespace

std::pair<std::string, std::string> split_source_argument(const std::string& argument) {
  const std::size_t equals = argument.find('=');
  if (equals == std::string::npos || !is_source_name(argument.substr(0, equals))) {
    return {"", argument};
  }
  return {argument.substr(0, equals), argument.substr(equals + 1)};
}

void add_sources(Recipe& recipe, const std::vector<std::string>& arguments) {
  const auto lacks_paths = [](const Source& source) { return source.reading.paths.empty(); };
  const std::string waiting = std::ranges::count_if(recipe.sources, lacks_paths) == 1
                                  ? std::ranges::find_if(recipe.sources, lacks_paths)->name
                                  : "";
  std::set<std::string> given;
  for (const std::string& argument : arguments) {
    auto [name, path] = split_source_argument(argument);
    if (path.empty())
      fail<UsageError>("'{}' has no path; write NAME=PATH without spaces", argument);
    if (name.empty()) name = waiting.empty() ? name_after(path, recipe) : waiting;
    std::vector<std::string>& paths = recipe.source_named(name).reading.paths;
    if (given.insert(name).second) paths.clear();
    paths.push_back(path);
  }
}

void apply(Recipe& recipe, const Settings& settings) {
  for (const Option<Recipe>& option : build_options()) {
    if (!settings.contains(option.name)) continue;
    const std::vector<std::string>& values = settings.at(option.name);
    if (option.type == ValueType::list) {
      option.set(recipe, join(values, ","));
    } else {
      option.set(recipe, values.empty() ? "true" : values.back());
    }
  }
  for (const std::string& argument : values_of(settings, "bridge")) add_bridge(recipe, argument);
  for (const Option<Source>& option : source_options()) {
    if (!settings.contains(option.name)) continue;
    const std::vector<std::string>& values = settings.at(option.name);
    apply_per_source(recipe, option, values.empty() ? std::vector<std::string>{"true"} : values);
  }
}

Recipe make_recipe(const std::vector<std::string>& sources, const Settings& settings) {
  const std::vector<std::string>& files = values_of(settings, "recipe");
  if (files.size() > 1) fail<UsageError>("--recipe was given twice; give one");
  Recipe recipe = files.empty() ? Recipe() : read_recipe(files.front());
  add_sources(recipe, sources);
  recipe::apply(recipe, settings);
  return recipe;
}

Recipe with_absolute_paths(Recipe recipe) {
  for_each_path(recipe, [](std::string_view /*key*/, std::string& path) {
    if (!is_frame(path))
      path = path == "-" ? "/dev/stdin" : std::filesystem::absolute(path).string();
  });
  return recipe;
}

std::vector<std::string> input_paths(const Recipe& recipe) {
  std::vector<std::string> paths{recipe.file};
  Recipe visited = recipe;
  for_each_path(visited, [&](std::string_view key, const std::string& path) {
    if (key != "output" && key != "checkpoint" && key != "skip") paths.push_back(path);
  });
  std::erase(paths, "");
  return paths;
}

}  // namespace blendspace::recipe
