#pragma once

#include <vector>

#include "blendspace/curation.hpp"
#include "graph/graph.hpp"
#include "query/session.hpp"

namespace blendspace::curation {

/// Local. The triples with this start that are both asserted and denied, by one source or by
/// several, ascending. Of a symmetric pair, only the one with the lower start.
std::vector<Triple> contradictions_at(const query::Session& session, Concept start);

/// Local. Adds to `found` the sources that assert a triple, and those that deny it.
void add_sources(const query::Session& session, const Triple& triple, DoubtfulAssertion& found);

}  // namespace blendspace::curation
