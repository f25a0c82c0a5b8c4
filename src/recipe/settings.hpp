#pragma once

#include <map>
#include <string>
#include <vector>

#include "recipe/recipe.hpp"

/// A recipe as the command line and the library spell it.
namespace blendspace::recipe {

/// Values by option name, in the order given. A switch has none. Names of no option are ignored.
using Settings = std::map<std::string, std::vector<std::string>>;

/// `[NAME=]PATH`, with an empty name where none was given.
std::pair<std::string, std::string> split_source_argument(const std::string& argument);

/// Adds sources given as `[NAME=]PATH`. They replace the paths that the recipe has under that name.
/// Paths without a name go to the recipe's one source that has none, and are otherwise each a
/// source named after its file.
void add_sources(Recipe& recipe, const std::vector<std::string>& arguments);

/// Overrides the recipe. A per-source value is `NAME=VALUE`, or `VALUE` for all sources.
void apply(Recipe& recipe, const Settings& settings);

/// The recipe named by the setting `recipe`, if any, with the sources and other settings on top.
Recipe make_recipe(const std::vector<std::string>& sources, const Settings& settings);

/// The same recipe, usable from any folder.
Recipe with_absolute_paths(Recipe recipe);

/// Every path that a build of the recipe reads, as it is written there.
std::vector<std::string> input_paths(const Recipe& recipe);

}  // namespace blendspace::recipe
