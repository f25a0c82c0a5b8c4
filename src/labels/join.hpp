#pragma once

#include <functional>
#include <span>

#include "core/string_table.hpp"
#include "parallel/comm.hpp"

namespace blendspace::labels {

/// Given a key's values from all ranks, sorted by bytes and with repeats, gives the answer for it.
using Reduce =
    std::function<std::string(std::string_view key, std::span<const std::string_view> values)>;

/// Collective. For each of this rank's `asked` keys, `reduce` of the values that any rank has for
/// it; empty if none has. Keys are spread over the ranks by their hash.
StringTable join_by_key(parallel::Comm comm, const StringPairs& pairs, const StringTable& asked,
                        const Reduce& reduce);

}  // namespace blendspace::labels
