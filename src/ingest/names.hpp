#pragma once

#include <span>
#include <string>
#include <string_view>

#include "ingest/records.hpp"
#include "input/sink.hpp"
#include "parallel/comm.hpp"
#include "recipe/reading.hpp"

namespace blendspace::ingest {

/// Different things may have the same text: "pain"@en and "pain"@fr, the blank nodes `_:b1` of two
/// files, or two IRIs that fold alike. While it is read, such a label is *qualified*: its text is
/// followed by a tab and by what tells it apart. The qualifier is then dropped, unless the label
/// has a namesake. So the usual label stays plain, and things that differ stay different.

/// A label in its final spelling, under the options --labels and --senses.
std::string spelling_of(std::string_view written, const recipe::Reading& reading);

/// What a term's kind adds to its text; empty for most. `file` is where a local node belongs.
std::string qualifier_of(const input::Term& term, std::string_view file,
                         const recipe::Reading& reading);

/// `spelling_of`, with the term's qualifier or else that of a folded IRI.
std::string qualified_spelling(std::string_view written, std::string_view qualifier,
                               const recipe::Reading& reading);

inline bool is_qualified(std::string_view label) {
  return label.find('\t') != std::string_view::npos;
}
inline std::string_view text_of(std::string_view label) {
  return label.substr(0, label.find('\t'));
}
/// As it is spelt where it has a namesake.
std::string with_qualifier_shown(std::string_view label);

/// Some of one source's labels.
struct LabelSet {
  StringTable* labels;
  std::size_t source = 0;
  bool is_folded = false;
  /// Whether the source keeps its labels apart from all others.
  bool is_apart = false;
};

/// Collective. Shows or drops every qualifier. Returns one label that shows it, if any does.
std::string resolve_labels(parallel::Comm comm, std::span<const LabelSet> sets);

/// Collective. The same for relations, which --labels fold shortens to an IRI's last part. IRIs
/// that one source has with the same last part stay whole, in every source.
void resolve_relations(parallel::Comm comm, std::span<const LabelSet> sets);

/// Local. Whether resolving, or the names that a file gave, may change any label or relation of
/// these records.
bool has_unsettled(const Records& records, const recipe::Reading& reading);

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

/// Collective. Each key that is among the ids becomes that id's label.
void rename_keys(parallel::Comm comm, const StringTable& ids, const StringTable& labels,
                 StringTable& keys);

/// Collective. Asserts `key relation value` once for each distinct pair.
void assert_once(parallel::Comm comm, const StringPairs& pairs, std::string_view relation,
                 Records& records);

/// Collective. An id with a name of its own becomes that name. Ids that share one become
/// `name (id)`, each with the assertion `HasName name`. Either way the id stays as an alias.
/// Returns whether any label was named.
bool apply_names(parallel::Comm comm, Records& records);

}  // namespace blendspace::ingest
