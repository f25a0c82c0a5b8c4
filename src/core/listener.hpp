#pragma once

#include <string_view>

namespace blendspace {

/// Stands in for the terminal where work runs inside another program. While one lives, it gets this
/// thread's notes and progress, and may stop its work.
class Listener {
 public:
  Listener();
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  virtual ~Listener();

  /// This thread's, or null.
  static Listener* current();

  virtual void note(std::string_view /*message*/) {}
  /// `share` is from 0 to 1.
  virtual void progress(std::string_view /*task*/, double /*share*/) {}
  /// Called often, so it must be cheap. To stop the work it throws something that is no Error,
  /// since some work goes on after one of those.
  virtual void check_in() {}

 private:
  Listener* outer_;
};

/// For long loops, wherever an exception does no harm.
void check_in();

}  // namespace blendspace
