#pragma once

#include <string>
#include <vector>

#include "recipe/option.hpp"

namespace blendspace::recipe {

enum class Labels { keep, fold };
enum class Senses { merge, spread, bridge, keep };

/// How one source's files become records.
struct Reading {
  /// Files, folders of shards or globs.
  std::vector<std::string> paths;
  std::string format = "auto";
  std::vector<std::string> columns;
  std::vector<std::string> languages;
  std::vector<std::string> relations;
  std::vector<std::string> exclude_relations;
  Labels labels = Labels::keep;
  Senses senses = Senses::merge;
  Index max_bad_lines = 0;
  std::string relation_map;
  std::string names;
};

const Options<Reading>& reading_options();

}  // namespace blendspace::recipe
