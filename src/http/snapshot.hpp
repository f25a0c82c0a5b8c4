#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>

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
  std::int64_t written_at_ = 0;
  bool is_copy_ = false;
};

}  // namespace blendspace::http
