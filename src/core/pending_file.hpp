#pragma once

#include <filesystem>
#include <string_view>

namespace blendspace {

/// An output that takes its final name only when it is whole. Until `commit`, a file that already
/// has that name is untouched; without `commit`, the temporary file is removed.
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
  /// Claims disk space for the file to grow to `bytes`, where the file system can.
  /// @throws InputError if the disk is too full.
  void reserve(std::uintmax_t bytes) const;
  /// Lets the disk work on what has been written while the program goes on.
  void start_sync() const;
  void sync() const;
  /// Flushes the closed file to the disk and renames it.
  void commit();
  void discard() noexcept;

 private:
  std::filesystem::path target_;
  std::filesystem::path temporary_;
  int descriptor_ = -1;
};

/// Writes a small file through a PendingFile.
void write_whole_file(const std::filesystem::path& target, std::string_view bytes);

}  // namespace blendspace
