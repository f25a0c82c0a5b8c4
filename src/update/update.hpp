#pragma once

#include "parallel/comm.hpp"
#include "recipe/settings.hpp"

#include <string>
#include <vector>

namespace blendspace::updating {

struct UpdateJob {
  std::string model;
  /// `[NAME=]PATH` each. What is removed may also be a source's name.
  std::vector<std::string> added;
  std::vector<std::string> removed;
  /// On top of the model's recipe; "output" among them.
  recipe::Settings settings;
  /// Whether the change is placed in the old space, without a solve.
  bool keeps_axes = false;
};

/// Collective. Writes the model that a build of the changed data would give, starting the solve
/// from the old factors, and stores its alignment to the old model. Removals come first. The new
/// model's recipe records the change, so that it builds this model again.
void update(parallel::Comm comm, const UpdateJob& job);

/// Collective. As `learn`. If the settings name symmetric relations, it learns from an update of
/// the model that has them.
void learn_with_symmetric(parallel::Comm comm, const std::string& model, recipe::Settings settings);

}  // namespace blendspace::updating
