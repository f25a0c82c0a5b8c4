#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <utility>
#include <vector>

#include "core/record.hpp"
#include "core/string_table.hpp"
#include "model/description.hpp"

namespace blendspace::ingest {

/// What all ranks have for one key, as parallel/join.hpp gives it.
using Values = std::span<const std::string_view>;

/// What one rank has read of one source. Repeats are allowed everywhere: assembly merges equal
/// labels and adds the weights of equal records.
struct Records {
  model::Content content = model::Content::assertions;
  /// In their final spelling (text/labels.hpp). One that no record uses is ignored.
  StringTable labels;
  StringTable relations;
  /// In pieces of a few megabytes, so that growing copies nothing and assembly frees as it goes.
  std::vector<Buffer<Record>> pieces;
  /// Other spellings that a query may use, each with the label that it stands for.
  StringPairs aliases;
  /// Documents, each with its categories between tabs.
  StringPairs categories;
  /// Words, each with one of its senses: those that a file lists, and those that a label spells
  /// out.
  StringPairs senses;
  StringPairs spelt_senses;
  /// Documents, each with its words: folded, and without stop words. A space parts those that stood
  /// side by side, and a tab the others.
  StringPairs texts;
  /// With --keep-text, documents as they were written: a title, a line break and the text.
  StringPairs originals;
  /// Derived, as ingest/terms.hpp has them.
  StringPairs phrases;
  /// What stands in for the order of words, where texts are bags (ingest/terms.hpp): the concepts
  /// of several words that were sought in them, as stems; and documents, each with the stems of one
  /// that it has, a tab and how often.
  StringPairs sought_concepts;
  StringPairs found_concepts;
  /// As ingest/changes.hpp has them.
  StringPairs orphans;
  /// Ids, each with a candidate for its name (ingest/names.hpp).
  StringPairs names;
  /// SKOS-XL names in two steps: ids with their label nodes, and those with their candidates.
  StringPairs label_nodes;
  StringPairs literal_forms;
  /// Concepts, each with a description as a bag (text/description.hpp), and each with an attribute
  /// (model/attribute.hpp).
  StringPairs descriptions;
  StringPairs attributes;
  /// Labels with the ids that they were written as, where names or folding hide those.
  StringPairs ids;
  /// The pairs of --same, as ingest/same.hpp has them; and derived, those that are two things.
  StringPairs same;
  StringPairs distinct;
  /// These are the same on every rank.
  model::ReadAccount account;
  model::Analysis analysis;
  /// Whether these are the cells of a model, from which nothing is left to derive.
  bool is_final = false;

  bool has_text() const { return !analysis.stem.empty(); }

  template <class Visit>
  void for_each(Visit visit) const {
    for (const Buffer<Record>& piece : pieces) std::ranges::for_each(piece, visit);
  }

  static constexpr std::size_t piece_records = 1 << 17;
  void add(Record record) {
    if (pieces.empty() || pieces.back().size() == piece_records)
      pieces.emplace_back().reserve(piece_records);
    pieces.back().push_back(record);
  }
  /// Appends a label, and returns its position.
  LocalIndex add_label(std::string_view label) {
    labels.push_back(label);
    return static_cast<LocalIndex>(labels.size() - 1);
  }
};

/// The tables of pairs that `Records` has, each under the name that a model stores it by.
inline constexpr std::array<std::pair<const char*, StringPairs Records::*>, 13> pair_tables{
    {{"aliases", &Records::aliases},
     {"categories", &Records::categories},
     {"senses", &Records::senses},
     {"spelt_senses", &Records::spelt_senses},
     {"texts", &Records::texts},
     {"originals", &Records::originals},
     {"names", &Records::names},
     {"label_nodes", &Records::label_nodes},
     {"literal_forms", &Records::literal_forms},
     {"descriptions", &Records::descriptions},
     {"attributes", &Records::attributes},
     {"ids", &Records::ids},
     {"same", &Records::same}}};
inline constexpr std::array detail_tables{&Records::descriptions, &Records::attributes};

/// Calls `visit(word, adjoins)` for one of `Records::texts`. `adjoins` says whether the word stood
/// right after the one before.
template <class Visit>
void for_each_listed_word(std::string_view words, Visit visit) {
  for (std::size_t begin = 0, end = 0; begin < words.size(); begin = ++end) {
    while (end < words.size() && words[end] != '\t' && words[end] != ' ') ++end;
    visit(words.substr(begin, end - begin), begin > 0 && words[begin - 1] == ' ');
  }
}

/// Each string as `spell` gives it.
template <class Spell>
StringTable respelt(const StringTable& strings, Spell spell) {
  StringTable all;
  for (std::size_t i = 0; i < strings.size(); ++i) all.push_back(spell(strings[i]));
  return all;
}

/// Local. Adds the records, tables and account of `more`.
void append(Records& records, Records more);

/// Local. Leaves the labels and relations that some record uses.
void drop_unused(Records& records);

}  // namespace blendspace::ingest
