#pragma once

#include <string_view>

namespace blendspace::recipe {

/// Whether a path stands for a table in memory, as `frame 'facts' (1a2b3c4d5e6f)` does. See
/// input/frame.hpp.
inline bool is_frame(std::string_view path) {
  return path.starts_with("frame '") && path.ends_with(')');
}

}  // namespace blendspace::recipe
