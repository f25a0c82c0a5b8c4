#pragma once

#include "core/log.hpp"

namespace blendspace::log {

/// While it lives, nothing is logged. For side work on altered data, whose notes would pass for
/// those of the user's own.
class Silence {
 public:
  Silence() : was_silent_(silence(true)) {}
  Silence(const Silence&) = delete;
  Silence& operator=(const Silence&) = delete;
  ~Silence() { silence(was_silent_); }

 private:
  bool was_silent_;
};

}  // namespace blendspace::log
