#pragma once

#include <string>
#include <vector>

#include "input/frame.hpp"

namespace blendspace::testing {

inline StringTable texts(const std::vector<std::string>& values) {
  StringTable table;
  for (const std::string& value : values) table.push_back(value);
  return table;
}

/// A frame that this process has whole.
inline input::Frame frame_of(std::vector<input::FrameColumn> columns,
                             std::vector<std::string> headings = {}) {
  input::Frame frame{std::move(columns), std::move(headings)};
  frame.total_rows = frame.rows();
  frame.hash = frame.hash_of_rows();
  frame.head = frame.texts(frame.head_rows());
  return frame;
}

}  // namespace blendspace::testing
