#pragma once

#include <string>
#include <string_view>

#include "ingest/records.hpp"
#include "parallel/comm.hpp"
#include "recipe/reading.hpp"

namespace blendspace::ingest {

/// The option --names, which gives opaque ids their words.

/// One of an id's names, spelt so that the one to prefer sorts first: that in the home language,
/// then in its regions, in `mul`, in no language, and in any other.
std::string name_candidate(std::string_view name, std::string_view language,
                           const recipe::Reading& reading);

/// A dump has an id's name in hundreds of languages. These keep its few best candidates, and mark
/// the last as *cut* if others went: once that one is removed, the next is not known.
void keep_best_names(StringPairs& names);
/// Collective.
void keep_best_names(parallel::Comm comm, StringPairs& names);

std::string_view name_in(std::string_view candidate);
bool is_cut(std::string_view candidate);
std::string_view without_cut_mark(std::string_view candidate);

/// Collective. Moves the names that ids have through SKOS-XL's label nodes to `records.names`.
void follow_label_nodes(parallel::Comm comm, Records& records, const recipe::Reading& reading);

/// Collective. That, and the names of the file that --names gives.
void gather_names(parallel::Comm comm, const recipe::Reading& reading, Records& records);

/// Collective. Asserts `key relation value` once for each distinct pair.
void assert_once(parallel::Comm comm, const StringPairs& pairs, std::string_view relation,
                 Records& records);

/// Collective. An id with a name of its own becomes that name. Ids that share one become
/// `name (id)`, each with the assertion `HasName name`. Either way the id stays as an alias.
/// Returns whether any label was named.
bool apply_names(parallel::Comm comm, Records& records);

}  // namespace blendspace::ingest
