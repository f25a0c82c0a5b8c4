#pragma once

#include "update/stored_sources.hpp"
#include "update/update.hpp"

namespace blendspace::updating {

struct EditedRecords {
  /// With each step of the update written into it.
  recipe::Recipe recipe;
  std::vector<ingest::Records> given;
  /// The records that came or went.
  Index changed = 0;
};

/// Collective. Takes a model's given records through one update.
EditedRecords edit_records(parallel::Comm comm, const StoredSources& stored, UpdatePlan plan,
                           const UpdateJob& job);

}  // namespace blendspace::updating
