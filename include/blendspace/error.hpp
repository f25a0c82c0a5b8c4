#pragma once

#include <stdexcept>
#include <string>

#define BLENDSPACE_API __attribute__((visibility("default")))

namespace blendspace {

/// The base of all that the library throws. The message names the cause and the remedy.
class BLENDSPACE_API Error : public std::runtime_error {
 public:
  Error(int exit_code, const std::string& message)
      : std::runtime_error(message), exit_code_(exit_code) {}

  /// What the `blendspace` program returns for this error.
  int exit_code() const noexcept { return exit_code_; }

 private:
  int exit_code_;
};

/// Bad input, or a failed read or write.
class BLENDSPACE_API InputError : public Error {
 public:
  static constexpr int code = 1;
  explicit InputError(const std::string& message) : Error(code, message) {}
};

/// An option or argument that makes no sense.
class BLENDSPACE_API UsageError : public Error {
 public:
  static constexpr int code = 2;
  explicit UsageError(const std::string& message) : Error(code, message) {}
};

/// The iteration limit came before the tolerance. No model was written.
class BLENDSPACE_API NotConverged : public Error {
 public:
  static constexpr int code = 3;
  explicit NotConverged(const std::string& message) : Error(code, message) {}
};

/// A signal stopped the work after a checkpoint. The same call resumes it.
class BLENDSPACE_API Interrupted : public Error {
 public:
  static constexpr int code = 75;
  explicit Interrupted(const std::string& message) : Error(code, message) {}
};

}  // namespace blendspace
