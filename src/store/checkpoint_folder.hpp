#pragma once

#include <csignal>
#include <filesystem>
#include <optional>

#include "core/log.hpp"
#include "store/reader.hpp"

namespace blendspace::store {

/// A folder with the assembled matrix, saved once, and a method's latest state. Each save replaces
/// its file atomically. While one exists, USR1 and TERM ask for a save and a stop. Every member is
/// collective.
class CheckpointFolder : public parallel::Checkpoints {
 public:
  CheckpointFolder(parallel::Comm comm, const std::string& folder, double interval_seconds);
  ~CheckpointFolder() override;

  /// Null until it has been saved by an earlier run.
  const Reader* matrix() const { return matrix_ ? &*matrix_ : nullptr; }
  /// @throws Interrupted afterwards, if a signal has come.
  void save_matrix(const Save& save);

  const parallel::ArraySource* saved() override { return state_ ? &*state_ : nullptr; }
  void offer(Index iteration, const Save& save) override;
  void keep(Index iteration, const Save& save) override;

  /// The iteration of the state that an earlier run left, or 0.
  Index resumed_at() const { return resumed_at_; }
  /// Removes what was saved, once the model is whole.
  void clear();

 private:
  void write(const std::filesystem::path& path, const Save& save);
  [[noreturn]] void stop() const;

  parallel::Comm comm_;
  std::filesystem::path folder_;
  double interval_seconds_;
  Stopwatch since_save_;
  std::optional<Reader> matrix_;
  std::optional<Reader> state_;
  Index resumed_at_ = 0;
  struct sigaction earlier_usr1_ {};
  struct sigaction earlier_term_ {};
};

}  // namespace blendspace::store
