#pragma once

#include <functional>

#include "blendspace/curation.hpp"
#include "parallel/comm.hpp"
#include "query/session.hpp"

namespace blendspace::curation {

/// Collective. The likeliest missing assertions of a learned model, best first.
///
/// A first round glances at every question that a concept or its analogues have an answer to, with
/// short lists. The questions behind the best finds are then asked as `predict` asks them.
void complete(parallel::Comm comm, query::Session& session, const CompleteJob& job,
              const std::function<void(const MissingAssertion&)>& take);

}  // namespace blendspace::curation
