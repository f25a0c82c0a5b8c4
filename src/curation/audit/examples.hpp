#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "curation/audit/describer.hpp"
#include "curation/audit/mistakes.hpp"
#include "query/session.hpp"

namespace blendspace::curation {

struct AuditExample {
  /// Orders the examples of all ranks.
  std::uint64_t key;
  Triple triple;
  /// As in `Planting::Example`.
  bool is_real;
  Mistake mistake;
  TripleDescriber::Features features;
};

/// Collective. This rank's share of some real assertions and some made-up ones.
///
/// Rules favour the assertions that they were mined from, wrong ones too. So the made-up ones are
/// planted in a copy of the graph, the rules are mined again, and both sorts are described by
/// those. A small base is planted several times.
std::vector<AuditExample> audit_examples(parallel::Comm comm, const query::Session& session,
                                         const std::function<void()>& pause);

}  // namespace blendspace::curation
