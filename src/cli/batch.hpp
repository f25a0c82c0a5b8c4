#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "commands/ranks.hpp"

namespace blendspace::cli {

/// What some lines of a batch gave.
struct BatchPart {
  std::string text;
  std::vector<std::string> warnings;
  /// A message for each query that failed.
  std::vector<std::string> failures;
};

/// Collective. Shares the lines of a file out over the ranks, a block at a time, and prints what
/// `answer` makes of them in order. From a pipe, or `-`, a block is whatever has come so far.
/// Failures are counted on standard error.
void run_batch(const Ranks& ranks, const std::string& path, const std::string& heading,
               const std::function<BatchPart(std::span<const std::string>)>& answer);

/// The fields between a line's tabs. One that was printed in quotes or with a guard is as it was.
std::vector<std::string> fields_in(const std::string& line);

}  // namespace blendspace::cli
