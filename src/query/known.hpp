#pragma once

#include "blendspace/questions.hpp"
#include "query/session.hpp"

namespace blendspace::query {

/// The `top` heaviest assertions and denials that have the concept at either end. Of equally heavy
/// ones, those that start at it come first.
std::vector<KnownAssertion> known_of(Session& session, const std::string& concept_label, Index top);

}  // namespace blendspace::query
