#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/index.hpp"

namespace blendspace {

class Stopwatch {
 public:
  double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// Lines for standard error. Only the first rank speaks, so all ranks may call these alike.
namespace log {

/// Drops notes and progress, but not warnings.
void quiet(bool on);
/// Drops everything. Returns whether that was so before.
bool silence(bool on);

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

void note(std::string_view message);
void warn(std::string_view message);

/// Gives warnings to `handler` in place of standard error; an empty one restores that.
void redirect_warnings(std::function<void(const std::string&)> handler);

/// While it lives, this thread's warnings are added to a list, so that an answer can carry them. If
/// an error ends it, they are logged after all.
class Capture {
 public:
  explicit Capture(std::vector<std::string>& warnings);
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture();

 private:
  std::vector<std::string>* outer_;
  int errors_before_;
};

}  // namespace log

/// Stands in for the terminal where work runs inside another program. While one lives, it gets this
/// thread's notes and progress, and may stop its work.
class Listener {
 public:
  Listener();
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  virtual ~Listener();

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

/// A bar on a terminal, or a timed line now and then in a job log. Short work shows nothing.
class Progress {
 public:
  explicit Progress(std::string task) : task_(std::move(task)) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void update(double done, double total, std::string_view detail = {});

 private:
  std::string task_;
  Stopwatch watch_;
  double shown_at_ = 0;
};

/// 1234567 as "1,234,567".
std::string with_commas(Index count);
/// "1 line" or "1,200 lines". The plural is `noun` with an s unless it is given.
std::string counted(Index count, std::string_view noun, std::string_view plural = {});

/// 1536000 as "1.5 MB".
std::string in_bytes(double bytes);

}  // namespace blendspace
