#pragma once

#include <filesystem>
#include <optional>
#include <utility>

namespace blendspace {

/// An empty file whose lock says that its maker is still alive. It is never a file that holds data:
/// on NFS, MPI-IO locks the whole of what it writes, and would wait for this lock for good.
///
/// Where the file system has no locks, taking one succeeds and protects nothing.
class FileLock {
 public:
  /// Creates the file if need be. Nothing if another process holds it.
  /// @throws std::system_error if the file cannot be made.
  static std::optional<FileLock> take(const std::filesystem::path& path);

  /// Whether the file system vouches that nobody holds any part of the file. Takes no lock.
  static bool is_surely_free(const std::filesystem::path& path);

  FileLock(FileLock&& from) noexcept
      : path_(std::move(from.path_)), descriptor_(std::exchange(from.descriptor_, -1)) {}
  FileLock& operator=(FileLock&& from) noexcept {
    std::swap(path_, from.path_);
    std::swap(descriptor_, from.descriptor_);
    return *this;
  }
  /// Removes the file.
  ~FileLock();

 private:
  FileLock(std::filesystem::path path, int descriptor)
      : path_(std::move(path)), descriptor_(descriptor) {}

  std::filesystem::path path_;
  int descriptor_;
};

}  // namespace blendspace
