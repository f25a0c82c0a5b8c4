#pragma once

#include <string>
#include <vector>

#include "parallel/comm.hpp"
#include "recipe/settings.hpp"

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
  /// `[NAME=]PATH` of a reviewed list, or nothing.
  std::string verdicts = {};
};

/// What an update is to do.
struct UpdatePlan {
  /// The stored recipe with the new settings, without the removed sources, and then the new ones.
  recipe::Recipe recipe;
  /// For each source that stays: the paths to add to it, and how this update's files are read.
  std::vector<recipe::Change> additions;
  /// And the files of descriptions, attributes and pairs to add to it.
  std::vector<std::vector<recipe::Change>> details = {};
};

/// Local. Whether it has --descriptions, --attributes or --same.
bool adds_details(const UpdateJob& job);

/// Local.
/// @throws UsageError for a setting that the stored cells cannot follow.
/// With `may_only_solve`, the change may be empty.
UpdatePlan plan_update(const recipe::Recipe& stored, const UpdateJob& job, bool may_only_solve);

/// Local. Whether this argument of --remove names a whole source.
bool names_source(const recipe::Recipe& stored, const std::string& removed);

/// Collective. Writes the model that a build of the changed data would give, starting the solve
/// from the old factors, and stores its alignment to the old model. Removals come first. The new
/// model's recipe records the change, so that it builds this model again.
void update(parallel::Comm comm, const UpdateJob& job);

/// Collective. As `learn`. If the settings name symmetric relations, it learns from an update of
/// the model that has them.
void learn_with_symmetric(parallel::Comm comm, const std::string& model, recipe::Settings settings);

}  // namespace blendspace::updating
