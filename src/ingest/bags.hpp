#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ingest/records.hpp"
#include "parallel/comm.hpp"

/// Without --keep-text, a text reaches a file only as a *bag*: its words in sorted order, which
/// says how often each came, and not where.
namespace blendspace::ingest {

/// For one of `Records::texts`. In a bag, the last word too has a tab after it.
inline bool is_bag(std::string_view words) { return words.ends_with('\t'); }

/// Local. Turns each of `Records::texts` into a bag.
void sort_words(StringTable& texts);

enum class Among { bags, all_texts };

/// Collective. For each phrase, the number of texts that have all its stems, in whatever order.
/// Every rank passes the same phrases, as stems between spaces.
std::vector<Index> count_holders(parallel::Comm comm, const std::vector<Records*>& corpora,
                                 std::span<const std::string> phrases, Among among);

}  // namespace blendspace::ingest
