#pragma once

#include <vector>

#include "core/record.hpp"
#include "core/string_table.hpp"
#include "model/description.hpp"

namespace blendspace::ingest {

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
  /// Words, each with one of its senses.
  StringPairs senses;
  /// These are the same on every rank.
  model::ReadAccount account;
  model::Analysis analysis;

  void add(Record record) {
    constexpr std::size_t piece_records = 1 << 17;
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

}  // namespace blendspace::ingest
