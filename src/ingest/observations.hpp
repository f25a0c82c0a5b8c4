#pragma once

#include <string_view>
#include <vector>

#include "ingest/records.hpp"
#include "parallel/comm.hpp"

namespace blendspace::ingest {

/// The rows of tables, each with a label of its own until `number_repeats` has compared them.
struct ObservedRows {
  /// Positions in `Records::labels`.
  std::vector<LocalIndex> labels;
  /// For each, the first of its variables by name, and where it stands: text that sorts as the
  /// files and lines do.
  StringPairs places;
};

/// Collective. A row whose name an earlier row has, with the same variables, becomes `name (2)`,
/// and the next `name (3)`. `earlier` is what the source held before, if anything. Returns how many
/// were renamed.
Index number_repeats(parallel::Comm comm, Records& records, const ObservedRows& observations,
                     const Records* earlier, bool transposed);

/// `name` for `name (2)`.
std::string_view without_repeat_number(std::string_view label);

}  // namespace blendspace::ingest
