#pragma once

#include "input/units.hpp"

namespace blendspace::input {

/// The blocks of a bzip2 file, of one stream or many. Each is checked against its own checksum.
std::unique_ptr<Units> open_bzip2_blocks(const std::string& path);

}  // namespace blendspace::input
