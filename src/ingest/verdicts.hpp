#pragma once

#include "ingest/records.hpp"
#include "parallel/comm.hpp"
#include "recipe/recipe.hpp"

namespace blendspace::ingest {

/// Collective. One of the two steps by which a source takes a reviewed list. The first asserts the
/// true rows and denies the false ones. The second, which `removes`, takes out what says otherwise.
/// Rows speak of concepts and relations as the model shows them, so the source's filters and
/// relation map do not apply. Returns how many records came or went.
Index apply_verdicts(parallel::Comm comm, const recipe::Recipe& recipe, std::size_t source,
                     const recipe::Change& step, Records& records);

}  // namespace blendspace::ingest
