#pragma once

#include <cstdint>

namespace blendspace {

/// A count, or a position in something that spans the ranks.
using Index = std::int64_t;

/// A position in a table that one rank holds.
using LocalIndex = std::uint32_t;

}  // namespace blendspace
