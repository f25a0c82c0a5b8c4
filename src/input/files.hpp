#pragma once

#include <string>
#include <vector>

#include "core/index.hpp"

namespace blendspace::input {

/// The files that a path stands for, sorted: itself, the matches of a glob, or all in a folder and
/// below it. Bookkeeping goes to `passed_over` instead: names that start with `.` or `_` or end in
/// `.crc`, and Blendspace's own checkpoints and temporary files.
/// @throws InputError if there are none.
std::vector<std::string> files_of(const std::string& path,
                                  std::vector<std::string>* passed_over = nullptr);

/// The bytes of a file as it lies on the disk.
Index size_of(const std::string& path);

}  // namespace blendspace::input
