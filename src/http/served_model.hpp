#pragma once

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <future>
#include <memory>
#include <mutex>
#include <string>

#include "blendspace/blendspace.hpp"

namespace blendspace::http {

/// What tells one state of a file from another. All zeros stand for a file that cannot be read.
struct FileState {
  static FileState of(int descriptor);
  /// It opens the file, since only that makes NFS ask its server.
  static FileState at(const std::string& path);
  bool operator==(const FileState&) const = default;

  std::uint64_t device = 0;
  std::uint64_t inode = 0;
  std::int64_t bytes = 0;
  std::int64_t written_at = 0;
  /// `cp -p` sets the time of writing, but nothing can set that of the last change.
  std::int64_t changed_at = 0;
};

/// A file as it was when it was opened: a copy without a name, in TMPDIR or another folder for
/// temporary files. A mapped file that is written over, or removed by another NFS client, would
/// kill its reader.
class Snapshot {
 public:
  /// It is the file itself if `in_place`, or if no folder has room.
  /// @throws InputError if the file cannot be read, or changes meanwhile.
  Snapshot(const std::string& original, bool in_place);

  /// By which it can be opened while this lives.
  std::string path() const;
  bool is_copy() const { return is_copy_; }
  /// Whether it is the file itself, and that has been written to.
  bool is_overwritten() const;

 private:
  using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

  File copy_in(const char* folder) const;

  File file_;
  FileState state_;
  bool is_copy_ = false;
};

/// The last whole model that stood at a path, however it was put there. Any thread may use it.
class ServedModel {
 public:
  /// No text in it names a folder.
  struct Now {
    /// Stays open for as long as anyone holds it.
    std::shared_ptr<const Model> model;
    /// What it was opened from. The model's own messages call it by that path.
    std::shared_ptr<const Snapshot> file;
    /// Why the file at the path is not the one that is served; otherwise empty.
    std::string problem;
    /// What a question has found wrong with the model; otherwise empty.
    std::string damage;
  };

  ServedModel(std::string path, bool in_place);
  /// Waits a little for a new model, and meanwhile gives the one before.
  Now now();
  void note_damage(const Model& model, const std::string& message);
  /// Without its folder.
  const std::string& name() const { return name_; }

 private:
  using Clock = std::chrono::steady_clock;

  /// Its errors call the file `shown`.
  Now open(const std::string& shown, bool verifies) const;
  void start_loading();
  void finish_loading();

  std::string path_;
  std::string name_;
  bool in_place_;
  std::mutex mutex_;
  FileState last_tried_;
  Now now_;
  Clock::time_point loading_since_;
  Clock::time_point retry_at_;
  std::shared_future<Now> loading_;
};

/// With `to` in every place of `from`.
std::string renamed_in(std::string text, const std::string& from, const std::string& to);

}  // namespace blendspace::http
