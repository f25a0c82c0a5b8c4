#pragma once

#include <string>
#include <vector>

namespace blendspace::input {

/// The files that a path stands for, sorted: itself, the matches of a glob, or all in a folder and
/// below it, but for those whose names start with `.` or `_`, or end in `.crc`.
/// @throws InputError if there are none.
std::vector<std::string> files_of(const std::string& path);

}  // namespace blendspace::input
