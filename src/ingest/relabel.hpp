#pragma once

#include "ingest/records.hpp"
#include "parallel/comm.hpp"

/// Changes to a source's labels that need what other ranks have read.
namespace blendspace::ingest {

/// Collective. An id with a name of its own becomes that name. Ids that share one become
/// `name (id)`, each with the assertion `HasName name`. Either way the id stays as an alias.
/// `names` is as `Collector::names`. Returns whether any label was named.
bool apply_names(parallel::Comm comm, Records& records, const StringPairs& names);

/// Collective. Adds `word HasSense sense`, once for each of the source's senses.
void link_senses(parallel::Comm comm, Records& records);

/// Collective. Adds `phrase HasWord word` for each word of each label that has several, stop words
/// apart.
void link_words(parallel::Comm comm, Records& records, const std::vector<std::string>& stopwords);

/// Collective. Repeats each assertion of `records` for every sense of its start, and of its end.
void spread_over_senses(parallel::Comm comm, const StringPairs& senses, Records& records);

}  // namespace blendspace::ingest
