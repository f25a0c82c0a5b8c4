#pragma once

#include <string>
#include <vector>

#include "core/string_table.hpp"
#include "model/description.hpp"

namespace blendspace::ingest {

/// An assertion, or a cell (row, unused, column), or a count (term, unused, document).
struct Record {
  LocalIndex start;
  LocalIndex relation;
  LocalIndex end;
  double weight;
};

/// What one rank has read of one source. Repeats are allowed everywhere: assembly merges equal
/// labels and adds the weights of equal records.
struct Records {
  model::Content content = model::Content::assertions;
  /// In their final spelling (text/labels.hpp). One that no record uses is ignored.
  StringTable labels;
  StringTable relations;
  /// In pieces of a few megabytes, so that growing copies nothing and assembly frees as it goes.
  std::vector<Buffer<Record>> pieces;
  /// Other spellings that a query may use: `alias_keys[i]` stands for `alias_labels[i]`.
  StringTable alias_keys;
  StringTable alias_labels;
  /// The same on every rank.
  model::ReadAccount account;
};

}  // namespace blendspace::ingest
