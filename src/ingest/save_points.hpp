#pragma once

#include <functional>

#include "core/log.hpp"
#include "parallel/arrays.hpp"
#include "parallel/nonblocking.hpp"

namespace blendspace::ingest {

/// Brings ranks that read at their own pace together, whenever the reading is to be saved.
class SavePoints {
 public:
  /// Collective. So is `save`.
  SavePoints(parallel::Comm comm, parallel::ReadingCheckpoints& checkpoints,
             std::function<void()> save);

  /// To be called often. A save waits until every rank has come with `is_between_lines`. False once
  /// another rank has failed.
  /// @throws Interrupted after a save that a signal asked for.
  bool poll(bool is_between_lines);

  /// For a rank that is done or has failed. It stays at hand until all are.
  void wait_for_the_others(bool has_failed);

 private:
  /// By rising urgency.
  enum Vote { done, reading, save_now, save_and_stop, failed };
  Vote wish(Vote otherwise) const;
  void save_if_due(Vote result, bool has_failed);

  parallel::Comm comm_;
  parallel::ReadingCheckpoints& checkpoints_;
  std::function<void()> save_;
  parallel::PendingMaximum highest_wish_;
  /// The last result, until it has been acted on.
  std::optional<Vote> result_;
  Stopwatch since_start_;
  Stopwatch since_save_;
  bool has_saved_ = false;
};

}  // namespace blendspace::ingest
