#include "core/log.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <exception>
#include <utility>

#include "core/printable.hpp"

namespace blendspace {
namespace {

struct Console {
  std::atomic<bool> quiet = false;
  std::atomic<bool> silent = false;
  std::atomic<bool> bar_shown = false;
  bool terminal = isatty(STDERR_FILENO) != 0;
  Stopwatch since_start;
  std::function<void(const std::string&)> warning_handler;

  void erase_bar() {
    if (bar_shown.exchange(false)) std::fputs("\r\033[K", stderr);
  }
  void line(std::string_view prefix, std::string_view message) {
    if (silent) return;
    erase_bar();
    const std::string time = terminal ? "" : fmt::format("[{:7.1f} s] ", since_start.seconds());
    const std::string text = fmt::format("{}{}{}\n", time, prefix, printable(message));
    std::fwrite(text.data(), 1, text.size(), stderr);
  }
} console;

thread_local std::vector<std::string>* captured = nullptr;
thread_local Listener* listening = nullptr;

}  // namespace

Listener::Listener() : outer_(std::exchange(listening, this)) {}
Listener::~Listener() { listening = outer_; }

void check_in() {
  if (listening != nullptr && std::uncaught_exceptions() == 0) listening->check_in();
}

void log::quiet(bool on) { console.quiet = on; }
bool log::silence(bool on) { return console.silent.exchange(on); }
void log::redirect_warnings(std::function<void(const std::string&)> handler) {
  console.warning_handler = std::move(handler);
}

log::Capture::Capture(std::vector<std::string>& warnings)
    : outer_(std::exchange(captured, &warnings)), errors_before_(std::uncaught_exceptions()) {}

log::Capture::~Capture() {
  const std::vector<std::string>& own = *std::exchange(captured, outer_);
  if (std::uncaught_exceptions() == errors_before_) return;
  for (const std::string& warning : own) warn(warning);
}

void log::warn(std::string_view message) {
  if (captured != nullptr) return captured->push_back(std::string(message));
  if (!console.warning_handler) return console.line("warning: ", message);
  if (!console.silent) console.warning_handler(std::string(message));
}
void log::note(std::string_view message) {
  if (listening != nullptr) return console.silent ? void() : listening->note(message);
  if (!console.quiet) console.line("", message);
}

Progress::~Progress() { console.erase_bar(); }

void Progress::update(double done, double total, std::string_view detail) {
  const double share = total > 0 ? std::clamp(done / total, 0.0, 1.0) : 0.0;
  if (listening != nullptr) {
    if (!console.silent) listening->progress(task_, share);
    return check_in();
  }
  const double now = watch_.seconds();
  // In a log the lines thin out, so that a night's work stays readable.
  const double interval = console.terminal ? 0.2 : std::clamp(now / 10, 5.0, 300.0);
  if (console.quiet || console.silent || now - shown_at_ < interval) return;
  shown_at_ = now;
  if (!console.terminal) {
    return console.line("", fmt::format("{}: {:.0f}% {}", task_, 100 * share, detail));
  }
  constexpr int width = 24;
  const std::string bar(static_cast<std::size_t>(share * width), '#');
  fmt::print(stderr, "\r\033[K{} [{:<{}}] {:3.0f}% {}", task_, bar, width, 100 * share, detail);
  console.bar_shown = true;
}

std::string with_commas(Index count) {
  std::string digits = std::to_string(count);
  for (auto at = std::ssize(digits) - 3; at > (count < 0 ? 1 : 0); at -= 3) digits.insert(at, ",");
  return digits;
}

std::string counted(Index count, std::string_view noun, std::string_view plural) {
  if (count != 1 && !plural.empty()) return fmt::format("{} {}", with_commas(count), plural);
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

std::string in_bytes(double bytes) {
  constexpr std::array units{"B", "kB", "MB", "GB", "TB", "PB"};
  std::size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < units.size(); ++unit) bytes /= 1000;
  return fmt::format("{:.{}f} {}", bytes, unit > 0 && bytes < 100 ? 1 : 0, units[unit]);
}

}  // namespace blendspace
