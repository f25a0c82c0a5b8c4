#include "ingest/save_points.hpp"

#include <thread>

namespace blendspace::ingest {
namespace {

/// A read that is shorter than this is quicker to do again than to save.
constexpr double shortest_worth_saving = 0.25;
/// A finished source is saved if it took this long, since others may follow it.
constexpr double long_read_seconds = 30;

}  // namespace

SavePoints::SavePoints(parallel::Comm comm, parallel::ReadingCheckpoints& checkpoints,
                       std::function<void()> save)
    : comm_(comm), checkpoints_(checkpoints), save_(std::move(save)), highest_wish_(comm) {}

SavePoints::Vote SavePoints::wish(Vote otherwise) const {
  if (since_start_.seconds() < shortest_worth_saving) return otherwise;
  if (checkpoints_.is_asked_to_stop()) return save_and_stop;
  const bool is_due =
      since_save_.seconds() >= std::max(shortest_worth_saving, checkpoints_.interval_seconds());
  return is_due && otherwise != done ? save_now : otherwise;
}

void SavePoints::save_if_due(Vote result, bool has_failed) {
  result_.reset();
  // A rank that has failed since it voted may have stopped in the middle of a chunk.
  if (result == reading || comm_.any(has_failed)) return;
  // What is thrown here is thrown on every rank, and then none must vote again.
  result_ = failed;
  save_();
  if (result == save_and_stop) checkpoints_.stop();
  result_.reset();
  has_saved_ = true;
  since_save_ = {};
}

bool SavePoints::poll(bool is_between_lines) {
  if (!result_ && !highest_wish_.is_pending()) highest_wish_.start(wish(reading));
  if (const std::optional<int> result = result_ ? std::nullopt : highest_wish_.result())
    result_ = static_cast<Vote>(*result);
  if (result_ == failed) return false;
  if (result_ && (is_between_lines || result_ == reading)) save_if_due(*result_, false);
  return true;
}

void SavePoints::wait_for_the_others(bool has_failed) {
  while (result_ != failed && result_ != done) {
    if (result_) save_if_due(*result_, has_failed);
    if (!highest_wish_.is_pending()) highest_wish_.start(has_failed ? failed : wish(done));
    if (const std::optional<int> result = highest_wish_.result()) {
      result_ = static_cast<Vote>(*result);
    } else {
      std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
  }
  if (result_ == done && comm_.any(has_saved_ || since_start_.seconds() > long_read_seconds))
    save_();
}

}  // namespace blendspace::ingest
