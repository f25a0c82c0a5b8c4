#pragma once

#include "core/error.hpp"
#include "ingest/records.hpp"
#include "ingest/removal.hpp"
#include "parallel/comm.hpp"
#include "recipe/recipe.hpp"

namespace blendspace::ingest {

/// The steps of an update. A build of a recipe that records them takes the same steps, and so ends
/// with the same records.

/// Collective. Adds the change's files to `records`, which are as they were given.
/// Returns how many records they hold.
Index add_files(parallel::Comm comm, const recipe::Source& source, const recipe::Change& change,
                Records& records);

/// Files that one source's rules cannot read, though those of another may.
class Unreadable : public InputError {
 public:
  using InputError::InputError;
};

/// Collective. Takes what the change's files hold out of `records`.
/// @throws Unreadable before anything has changed.
Removed remove_files(parallel::Comm comm, const recipe::Source& source,
                     const recipe::Change& change, std::span<const std::string> symmetric,
                     Records& records);

/// Collective. The largest id of a row or document that is a plain number, or 0.
Index last_number(parallel::Comm comm, const Records& records, bool transposed);

}  // namespace blendspace::ingest
