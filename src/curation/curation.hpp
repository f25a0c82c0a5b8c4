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

/// Collective. The assertions of a learned model that are also denied, and then those that
/// the rest supports least.
///
/// The ranker's score says how likely the sources are to assert something, and so is low for
/// anything about a rare concept. The audit therefore fits a classifier of its own, which tells
/// stored assertions from made-up ones. Most of those are just as rare, so rarity alone tells it
/// little. Where it does no better than chance, it warns, and the scores are 0.
void audit(parallel::Comm comm, query::Session& session, const AuditJob& job,
           const std::function<void(const DoubtfulAssertion&)>& take);

}  // namespace blendspace::curation
