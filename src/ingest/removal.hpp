#pragma once

#include "ingest/records.hpp"
#include "parallel/comm.hpp"
#include "recipe/reading.hpp"

namespace blendspace::ingest {

struct Removed {
  /// Distinct records of the removal that the source had, and that it did not have.
  Index found = 0;
  Index missing = 0;
};

/// Collective. Takes what `removal` holds out of `records`, both as they were given. An assertion
/// or a cell goes whatever its weight, and a document goes whole. A row or document that has only a
/// number in its file is recognised by what it holds, since that number means nothing here.
/// An assertion of a `symmetric` relation takes its mirror with it. Labels, and the `prefix` that a
/// bridge gives them, are taken as ingest/synonyms.hpp says.
/// @throws InputError if an id would be left without the name that a build would give it.
Removed remove(parallel::Comm comm, Records& records, Records removal,
               const recipe::Reading& reading, std::string_view prefix,
               std::span<const std::string> symmetric);

}  // namespace blendspace::ingest
