#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ingest/records.hpp"
#include "parallel/comm.hpp"

/// Assertions that follow from a source's labels.
namespace blendspace::ingest {

/// The relation from a word to each of its senses.
inline constexpr std::string_view sense_relation = "HasSense";

/// Collective. Asserts `key relation value` once for each distinct pair.
void assert_once(parallel::Comm comm, const StringPairs& pairs, std::string_view relation,
                 Records& records);

/// Collective. Adds `word HasSense sense`, once for each of the source's senses.
void link_senses(parallel::Comm comm, Records& records);

/// Collective. Adds `phrase HasWord word` for each word of each label that has several, stop words
/// apart.
void link_words(parallel::Comm comm, Records& records, const std::vector<std::string>& stopwords);

/// Collective. Repeats each assertion of `records` for every sense of its start, and of its end.
void spread_over_senses(parallel::Comm comm, const StringPairs& senses, Records& records);

}  // namespace blendspace::ingest
