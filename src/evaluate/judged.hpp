#pragma once

#include <span>
#include <string>
#include <vector>

#include "evaluate/triples.hpp"

namespace blendspace::evaluate {

/// Assertions that somebody has marked true or false, or rated.
struct JudgedFile {
  /// The rows that have a mark, with the mark as their value.
  std::vector<WrittenTriple> marked;
  Index unmarked = 0;

  /// For each marked row, from 0 for the lowest mark to 1 for the highest. So 1 and 0 stay as they
  /// are, and any scale of ratings may be used.
  std::vector<double> truths() const;
};

/// A table, or JSON lines, of start, relation, end and a mark. It may be a list that Blendspace
/// printed, with a column of marks added: the list's own scores are never taken for marks.
/// @throws InputError if the marks cannot be found, all say true, or one is far off their
/// scale.
JudgedFile read_judged(const std::string& path);

}  // namespace blendspace::evaluate
