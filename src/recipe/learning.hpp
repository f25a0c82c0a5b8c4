#pragma once

#include <optional>
#include <string>
#include <vector>

#include "recipe/option.hpp"

namespace blendspace::recipe {

/// The settings of `learn`. It shares --validation with collective factorisation.
struct Learning {
  /// Whether `opposites` names the relation, or without that option, whether its own name says so.
  bool joins_opposites(const std::string& relation) const;
  bool learn = false;
  std::string judged;
  std::optional<double> completeness;
  std::optional<Index> dimensions;
  Index passes = 40;
  std::optional<double> penalty;
  std::vector<std::string> opposites;
};

const Options<Learning>& learning_options();

}  // namespace blendspace::recipe
