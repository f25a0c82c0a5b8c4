#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "blendspace/questions.hpp"
#include "query/session.hpp"

namespace blendspace::query {

/// For each document its title, and the passage that has the most words of `wanted`; for want of
/// any, its beginning. One whose text was not kept has neither.
std::vector<Excerpt> excerpts(const Session& session, std::span<const std::string> labels,
                              std::string_view wanted);

}  // namespace blendspace::query
