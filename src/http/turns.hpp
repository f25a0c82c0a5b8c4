#pragma once

#include <fmt/core.h>

#include <condition_variable>
#include <deque>
#include <mutex>

#include "core/log.hpp"
#include "http/http.hpp"

namespace blendspace::http {

/// Lets a few requests compute at a time, in the order in which they came. That bounds the memory,
/// and keeps the slowest answer near the others.
class Turns {
 public:
  using Clock = std::chrono::steady_clock;

  explicit Turns(int at_a_time) : free_(at_a_time) {}

  /// False if `end` comes first.
  bool take(Clock::time_point end) {
    std::unique_lock lock(mutex_);
    std::condition_variable mine;
    waiting_.push_back(&mine);
    const bool has_come =
        mine.wait_until(lock, end, [&] { return free_ > 0 && waiting_.front() == &mine; });
    std::erase(waiting_, &mine);
    free_ -= has_come ? 1 : 0;
    wake_next();
    return has_come;
  }

  void give_back() {
    const std::lock_guard lock(mutex_);
    ++free_;
    wake_next();
  }

 private:
  void wake_next() {
    if (free_ > 0 && !waiting_.empty()) waiting_.front()->notify_one();
  }

  std::mutex mutex_;
  std::deque<std::condition_variable*> waiting_;
  int free_;
};

/// One request's turn, which stops its work when the time is up. Waiting counts too.
class Turn : public Listener {
 public:
  /// @throws Refusal
  Turn(Turns& turns, std::chrono::duration<double> limit)
      : turns_(turns),
        limit_(limit),
        end_(Turns::Clock::now() + std::chrono::duration_cast<Turns::Clock::duration>(limit)) {
    if (!turns.take(end_)) throw Refusal(unavailable, "the server is too busy; ask again later");
  }
  ~Turn() override { turns_.give_back(); }

  void check_in() override {
    if (Turns::Clock::now() > end_)
      throw Refusal(
          unavailable,
          fmt::format(
              "the answer took longer than the limit of {} s; ask for less, or raise --time-limit",
              limit_.count()));
  }

 private:
  Turns& turns_;
  std::chrono::duration<double> limit_;
  Turns::Clock::time_point end_;
};

}  // namespace blendspace::http
