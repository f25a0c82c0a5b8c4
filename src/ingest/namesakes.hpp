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

}  // namespace blendspace::ingest
