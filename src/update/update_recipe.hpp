#pragma once

#include "update/update.hpp"

#include <string>
#include <vector>

namespace blendspace::updating {

/// What an update is to do.
struct UpdatePlan {
  /// The stored recipe with the new settings, without the removed sources, and then the new ones.
  recipe::Recipe recipe;
  /// For each source that stays: the paths to add to it, and how this update's files are read.
  std::vector<recipe::Change> additions;
};

/// Local.
/// @throws UsageError for a setting that the stored cells cannot follow.
/// With `may_only_solve`, the change may be empty.
UpdatePlan plan_update(const recipe::Recipe& stored, const UpdateJob& job, bool may_only_solve);

/// Local. Whether this argument of --remove names a whole source.
bool names_source(const recipe::Recipe& stored, const std::string& removed);

}  // namespace blendspace::updating
