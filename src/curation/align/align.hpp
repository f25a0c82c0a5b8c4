#pragma once

#include <functional>

#include "blendspace/curation.hpp"
#include "parallel/comm.hpp"
#include "query/session.hpp"

namespace blendspace::curation {

/// Collective. Matches for the concepts of one source that have no link to another yet. The
/// concepts come in the order of their best matches' confidence.
void align(parallel::Comm comm, query::Session& session, const AlignJob& job,
           const std::function<void(const Correspondence&)>& take);

}  // namespace blendspace::curation
