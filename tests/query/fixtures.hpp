#pragma once

#include <string>

#include "support/files.hpp"

namespace blendspace::testing {

/// Stored models let the questions be tested where nothing can be built.
inline std::string fixture(const std::string& name) {
  return project_root() / "tests/fixtures" / name;
}

}  // namespace blendspace::testing
