#pragma once

#include <string>
#include <vector>

#include "core/index.hpp"

namespace blendspace::input {

/// A list in which somebody has marked rows true or false. It is read whole, since it is no longer
/// than people can go through.
struct Review {
  struct Row {
    /// A triple, or a pair.
    std::vector<std::string> labels;
    bool is_true;
  };
  /// Each once, by their labels.
  std::vector<Row> marked;
  /// The rows that are blank or unsure.
  Index unmarked = 0;
};

/// Both throw InputError, with its place, for a mark that means nothing, and for a row that is
/// marked both ways.
Review read_verdicts(const std::string& path);
/// In a list without any column of marks, every pair is true.
Review read_reviewed_pairs(const std::string& path);

}  // namespace blendspace::input
