#pragma once

#include "ingest/records.hpp"
#include "parallel/comm.hpp"
#include "recipe/recipe.hpp"

/// An *orphan* is a label whose last record has been removed. Its names and aliases go with it.
/// That waits until all changes are made, since a record may go and come back with another weight.
namespace blendspace::ingest {

/// Local. For each label of a record that is removed.
inline void note_possible_orphan(Records& records, std::string_view label) {
  records.orphans.push_back(label, "");
}

/// Collective. `records` are as they were given, without unused labels. Of an id that loses its
/// names, `records.orphans` keeps a hash, so that a later update can warn if it comes back bare.
void forget_orphans(parallel::Comm comm, const recipe::Source& source, Records& records);

}  // namespace blendspace::ingest
