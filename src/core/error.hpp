#pragma once

#include <fmt/core.h>

#include "blendspace/error.hpp"

namespace blendspace {

/// A stored file is not as it was written. No answer from it can be trusted, so a batch ends too.
class Damaged : public InputError {
 public:
  using InputError::InputError;
};

/// Throws an `E` with a formatted message: the cause, where it lies, and then the remedy.
template <class E = InputError, class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw E(fmt::vformat(format, fmt::make_format_args(args...)));
}

}  // namespace blendspace
