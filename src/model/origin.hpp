#pragma once

#include <string>

#include "core/index.hpp"
#include "model/hdf5.hpp"

namespace blendspace::model {

/// The open file that datasets come from.
struct Origin {
  [[noreturn]] void fail_damaged(const std::string& part) const;
  /// Its size and the time of its last change now, under whatever name.
  struct State {
    Index bytes = -1;
    Index changed_at = 0;
  };
  State state() const;

  std::string path;
  Handle file;
  int descriptor = -1;
  /// When it was opened.
  Index bytes = 0;
};

}  // namespace blendspace::model
