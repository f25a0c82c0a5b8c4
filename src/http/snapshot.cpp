#include "http/snapshot.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "core/error.hpp"
#include "core/memory.hpp"

namespace blendspace::http {
namespace {

std::int64_t in_nanoseconds(const timespec& time) {
  return time.tv_sec * std::int64_t{1'000'000'000} + time.tv_nsec;
}

std::int64_t time_of_writing(int descriptor) {
  struct stat file {};
  return fstat(descriptor, &file) == 0 ? in_nanoseconds(file.st_mtim) : 0;
}

int open_without_waiting(const std::string& path) {
  return open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

/// A copy may take half of what is free, or a quarter of the memory where the folder lies in that.
bool has_room_for_copy(const char* folder, double bytes) {
  struct statfs space {};
  return statfs(folder, &space) == 0 &&
         2 * bytes <= static_cast<double>(space.f_bavail) * static_cast<double>(space.f_bsize) &&
         (space.f_type != TMPFS_MAGIC || 4 * bytes <= available_memory());
}

}  // namespace

FileState FileState::of(int descriptor) {
  struct stat file {};
  if (fstat(descriptor, &file) != 0) return {};
  return {file.st_dev, file.st_ino, file.st_size, in_nanoseconds(file.st_ctim)};
}

FileState FileState::at(const std::string& path) {
  const int descriptor = open_without_waiting(path);
  if (descriptor < 0) return {};
  const FileState state = of(descriptor);
  close(descriptor);
  return state;
}

Snapshot::Snapshot(const std::string& original, bool in_place) : file_(nullptr, std::fclose) {
  if (const int descriptor = open_without_waiting(original); descriptor >= 0)
    file_.reset(fdopen(descriptor, "r"));
  if (!file_) fail("cannot read {}: {}; check the path", original, std::strerror(errno));
  state_ = FileState::of(fileno(file_.get()));
  written_at_ = time_of_writing(fileno(file_.get()));
  if (in_place) return;
  const char* chosen = std::getenv("TMPDIR");
  for (const char* folder : {chosen != nullptr ? chosen : "", "/var/tmp", "/tmp", "/dev/shm"}) {
    File copy = copy_in(folder);
    if (is_overwritten()) fail("{} is being written; try again when it is whole", original);
    if (!copy) continue;
    file_ = std::move(copy);
    is_copy_ = true;
    return;
  }
}

Snapshot::File Snapshot::copy_in(const char* folder) const {
  constexpr std::size_t piece_bytes = 16 << 20;
  File copy(nullptr, std::fclose);
  std::string name = fmt::format("{}/blendspace-XXXXXX", folder);
  if (!has_room_for_copy(folder, static_cast<double>(state_.bytes))) return copy;
  const int descriptor = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor < 0) return copy;
  unlink(name.c_str());
  copy.reset(fdopen(descriptor, "r+"));
  for (off_t done = 0; copy && done < state_.bytes;) {
    if (is_overwritten() || sendfile(descriptor, fileno(file_.get()), &done, piece_bytes) <= 0)
      copy.reset();
  }
  return copy;
}

std::string Snapshot::path() const { return fmt::format("/proc/self/fd/{}", fileno(file_.get())); }

bool Snapshot::is_overwritten() const {
  // To rename another over it changes it too, but writes nothing.
  const int descriptor = fileno(file_.get());
  return !is_copy_ && (FileState::of(descriptor).bytes != state_.bytes ||
                       time_of_writing(descriptor) != written_at_);
}

}  // namespace blendspace::http
