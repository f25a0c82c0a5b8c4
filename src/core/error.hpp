#pragma once

#include <fmt/core.h>

#include <new>

#include "blendspace/error.hpp"

namespace blendspace {

/// A stored file is not as it was written. No answer from it can be trusted, so a batch ends too.
class Damaged : public InputError {
 public:
  using InputError::InputError;
};

/// Any exception as the user should hear of it.
inline Error as_error(const std::exception& caught) {
  if (const auto* error = dynamic_cast<const Error*>(&caught)) return *error;
  const bool lacks_memory = dynamic_cast<const std::bad_alloc*>(&caught) != nullptr;
  return InputError(lacks_memory ? "out of memory; give the job more memory or ranks"
                                 : caught.what());
}

/// Throws an `E` with a formatted message: the cause, where it lies, and then the remedy.
template <class E = InputError, class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw E(fmt::vformat(format, fmt::make_format_args(args...)));
}

}  // namespace blendspace
