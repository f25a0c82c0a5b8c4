#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "core/string_table.hpp"
#include "parallel/comm.hpp"

namespace blendspace::parallel {

/// Given a key's values from all ranks, sorted by bytes and with repeats, gives the answer for it.
using Reduce =
    std::function<std::string(std::string_view key, std::span<const std::string_view> values)>;

/// Collective. For each of this rank's `asked` keys, `reduce` of the values that any rank has for
/// it; empty if none has. Keys are spread over the ranks by their hash.
StringTable join_by_key(Comm comm, const StringPairs& pairs, const StringTable& asked,
                        const Reduce& reduce);

/// Collective. Calls `visit` once for each key, on one rank, with its values as `Reduce` has them.
void for_each_key(Comm comm, const StringPairs& pairs,
                  const std::function<void(std::string_view key,
                                           std::span<const std::string_view> values)>& visit);

/// Collective. For each asked key its first value by bytes, or an empty string.
StringTable first_values(Comm comm, const StringPairs& pairs, const StringTable& asked);

/// Collective. For each asked string, whether any rank has it among its `keys`.
std::vector<bool> are_among(Comm comm, const StringTable& keys, const StringTable& asked);

}  // namespace blendspace::parallel
