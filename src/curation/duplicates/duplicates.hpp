#pragma once

#include <functional>

#include "blendspace/curation.hpp"
#include "parallel/comm.hpp"
#include "query/session.hpp"

namespace blendspace::curation {

/// Collective. The pairs of concepts, or of relations, that are likeliest to be one thing, the
/// surest first. Each entry is compared with a few others alone, which its assertions and its name
/// lead to.
void duplicates(parallel::Comm comm, query::Session& session, const DuplicatesJob& job,
                const std::function<void(const DuplicatePair&)>& take);

}  // namespace blendspace::curation
