#pragma once

#include <csignal>
#include <filesystem>
#include <optional>
#include <string>

#include "core/file_lock.hpp"
#include "core/log.hpp"
#include "core/temporary.hpp"
#include "store/reader.hpp"

namespace blendspace::store {

/// A folder with what has been read so far, or later the assembled matrix and a method's latest
/// state. Each save replaces its file atomically. One build owns it at a time, and no other file in
/// it is ever touched. While one exists, USR1 and TERM ask for a save and a stop. Every member is
/// collective.
class CheckpointFolder : public parallel::Checkpoints, public parallel::ReadingCheckpoints {
 public:
  /// `output` is the model that the build will write.
  /// @throws InputError if another build runs in the folder, or a file that is no checkpoint has a
  /// name that one needs.
  CheckpointFolder(parallel::Comm comm, const std::string& folder, double interval_seconds,
                   const std::string& output);
  ~CheckpointFolder() override;

  /// Null until it has been saved by an earlier run.
  const Reader* matrix() const { return matrix_ ? &*matrix_ : nullptr; }
  /// `identity` is all that shapes the model. A state is valid beside that identity alone.
  /// @throws Interrupted afterwards, if a signal has come.
  void save_matrix(const std::string& identity, const Save& save);

  /// Where a build may keep its model while it works on. It is removed with the rest.
  std::string model_path();
  bool has_model() const;

  std::string path() const { return folder_; }
  /// That of the saved matrix.
  const std::string& identity() const { return identity_; }

  const parallel::ArraySource* saved() override { return state_ ? &*state_ : nullptr; }
  void offer(Index iteration, const Save& save) override;
  void keep(Index iteration, const Save& save) override;

  const parallel::ArraySource* saved_reading(const std::string& identity) override;
  void keep_reading(const std::string& identity, const Save& save) override;
  double interval_seconds() const override { return interval_seconds_; }
  bool is_asked_to_stop() const override;
  [[noreturn]] void stop() const override;

  /// The iteration of the state that an earlier run left, or 0.
  Index resumed_at() const { return resumed_at_; }
  /// Removes what was saved, once the model is whole.
  void clear();

 private:
  void claim(const std::string& output);
  void write(const std::filesystem::path& path, const Save& save);
  std::filesystem::path reading_path(const std::string& identity) const;
  void remove_readings();

  parallel::Comm comm_;
  std::filesystem::path folder_;
  double interval_seconds_;
  Stopwatch since_save_;
  std::optional<FileLock> owner_;
  std::string identity_;
  std::filesystem::path model_path_;
  std::optional<Reader> matrix_;
  std::optional<Reader> state_;
  std::optional<Reader> reading_;
  Index resumed_at_ = 0;
  std::optional<RemovedOnSignal> lock_on_signal_;
  struct sigaction earlier_usr1_ {};
  struct sigaction earlier_term_ {};
};

}  // namespace blendspace::store
