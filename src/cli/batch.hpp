#pragma once

#include <span>
#include <string>
#include <vector>

#include "commands/request.hpp"

namespace blendspace::cli {

/// What some lines of a batch gave.
struct BatchPart {
  std::string text;
  std::vector<std::string> warnings;
  /// A message for each query that failed.
  std::vector<std::string> failures;
};

/// Asks the question of `common` for each line, with that line's words and flags added.
BatchPart answer_lines(const commands::Request& common, std::span<const std::string> lines);

/// Collective. Shares the lines of a file out over the ranks, a block at a time, and prints their
/// answers in order. From a pipe, or `-`, a block is whatever has come so far. Failures are counted
/// on standard error.
void run_batch(const commands::Request& common, const std::string& path);

}  // namespace blendspace::cli
