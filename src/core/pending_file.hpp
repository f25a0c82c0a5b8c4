#pragma once

#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "core/file_lock.hpp"
#include "core/temporary.hpp"

namespace blendspace {

/// An output that takes its final name only when it is whole. Until `commit`, a file that already
/// has that name is untouched; without `commit`, the temporary file is removed, even if a signal
/// ends the process. It is no more open to other users than the file that it replaces.
class PendingFile {
 public:
  /// Creates the empty temporary file beside `target`, and removes any that a killed run left.
  /// @throws InputError if the folder is missing or cannot be written.
  explicit PendingFile(const std::filesystem::path& target);
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  ~PendingFile();

  /// Where to write.
  const std::filesystem::path& path() const { return temporary_; }
  /// For a library that can lay out only a file that it makes itself: the first frees the name, and
  /// the second opens what the library has made.
  void remove_for_another();
  void take_back();
  /// Claims disk space for the file to grow to `bytes`, where the file system can.
  /// @throws InputError if the disk is too full.
  void reserve(std::uintmax_t bytes) const;
  /// Lets the disk work on what has been written while the program goes on.
  void start_sync() const;
  void sync() const;
  /// Flushes the closed file to the disk and renames it.
  void commit();

 private:
  std::filesystem::path target_;
  std::filesystem::path temporary_;
  std::vector<RemovedOnSignal> on_signal_;
  std::optional<FileLock> in_use_;
  int descriptor_ = -1;
};

/// For the temporary file of a PendingFile and its lock. Every rank that writes it holds these,
/// since a launcher may kill the rest as soon as one has died.
std::vector<RemovedOnSignal> remove_pending_on_signal(const std::filesystem::path& temporary);

/// Whether a file is named as the temporary file of a PendingFile, or as its lock.
bool is_pending_name(std::string_view name);

/// Removes the temporary files that killed runs left for this target.
void remove_abandoned(const std::filesystem::path& target);

/// The open descriptor that a path such as /dev/stdout or /dev/fd/3 stands for.
std::optional<int> descriptor_named(const std::filesystem::path& path);

/// @throws InputError for a write that failed with this `errno`.
[[noreturn]] void fail_to_write(const std::filesystem::path& target, int error);

}  // namespace blendspace
