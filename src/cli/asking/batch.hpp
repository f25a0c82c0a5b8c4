#pragma once

#include "cli/asking/ranks.hpp"

#include <functional>
#include <span>
#include <string>

namespace blendspace::cli {

/// Collective. Shares the lines of a file out over the ranks, a block at a time, and prints what
/// `answer` makes of them in order. From a pipe, or `-`, a block is whatever has come so far.
void run_batch(const Ranks& ranks, const std::string& path,
               const std::function<std::string(std::span<const std::string>)>& answer);

}  // namespace blendspace::cli
