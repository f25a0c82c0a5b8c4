#include "core/pending_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <random>

#include "core/error.hpp"

namespace blendspace {
namespace {

[[noreturn]] void fail_to_write(const std::filesystem::path& target, int error) {
  const bool full = error == ENOSPC || error == EDQUOT || error == EFBIG;
  fail("cannot write {}: {}; {}", target.string(), std::strerror(error),
       full ? "free some space or write to another disk"
            : "choose a file in a folder that exists and that you may write to");
}

constexpr std::string_view suffix = ".partial";
constexpr std::size_t tag_length = 8;

/// The lock marks a temporary file as in use. It covers one byte far past any data, so that it does
/// not meet those of HDF5 or MPI-IO.
bool try_lock(int descriptor) {
  flock lock{.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = off_t{1} << 62, .l_len = 1};
  return fcntl(descriptor, F_OFD_SETLK, &lock) == 0;
}

void remove_abandoned(const std::filesystem::path& target) {
  const std::string prefix = target.filename().string() + ".";
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(target.parent_path(), ignored)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(prefix) || !name.ends_with(suffix) ||
        name.size() != prefix.size() + tag_length + suffix.size()) {
      continue;
    }
    const int descriptor = open(entry.path().c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) continue;
    if (try_lock(descriptor)) unlink(entry.path().c_str());
    close(descriptor);
  }
}

}  // namespace

PendingFile::PendingFile(const std::filesystem::path& target) {
  std::error_code error;
  // Follows a link, so that the rename replaces the file that it points to.
  target_ = std::filesystem::weakly_canonical(std::filesystem::absolute(target, error), error);
  if (error) fail_to_write(target, error.value());
  const auto status = std::filesystem::status(target_, error);
  if (exists(status) && !is_regular_file(status)) {
    fail("cannot write {}: it is a folder or a device; name a file", target.string());
  }
  remove_abandoned(target_);
  temporary_ =
      fmt::format("{}.{:0{}x}{}", target_.string(), std::random_device()(), tag_length, suffix);
  descriptor_ = open(temporary_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
  if (descriptor_ < 0) fail_to_write(target, errno);
  try_lock(descriptor_);
}

PendingFile::~PendingFile() {
  discard();
  close(descriptor_);
}

void PendingFile::discard() noexcept {
  if (!temporary_.empty()) unlink(temporary_.c_str());
  temporary_.clear();
}

void PendingFile::reserve(std::uintmax_t bytes) const {
  if (fallocate(descriptor_, FALLOC_FL_KEEP_SIZE, 0, static_cast<off_t>(bytes)) == 0) return;
  if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG) fail_to_write(target_, errno);
}

void PendingFile::start_sync() const { sync_file_range(descriptor_, 0, 0, SYNC_FILE_RANGE_WRITE); }

void PendingFile::sync() const {
  if (fsync(descriptor_) != 0) fail_to_write(target_, errno);
}

void PendingFile::commit() {
  sync();
  if (rename(temporary_.c_str(), target_.c_str()) != 0) fail_to_write(target_, errno);
  temporary_.clear();
}

void write_whole_file(const std::filesystem::path& target, std::string_view bytes) {
  PendingFile pending(target);
  std::ofstream file(pending.path(), std::ios::binary);
  file << bytes;
  file.close();
  if (!file) fail_to_write(target, errno);
  pending.commit();
}

}  // namespace blendspace
