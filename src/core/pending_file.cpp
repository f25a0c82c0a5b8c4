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

}  // namespace

PendingFile::PendingFile(const std::filesystem::path& target) {
  std::error_code error;
  // Follows a link, so that the rename replaces the file that it points to.
  target_ = std::filesystem::weakly_canonical(target, error);
  if (error) fail_to_write(target, error.value());
  const auto status = std::filesystem::status(target_, error);
  if (exists(status) && !is_regular_file(status)) {
    fail("cannot write {}: it is a folder or a device; name a file", target.string());
  }
  temporary_ = fmt::format("{}.{:08x}.partial", target_.string(), std::random_device()());
  const int file = open(temporary_.c_str(), O_CREAT | O_EXCL | O_WRONLY, 0666);
  if (file < 0) fail_to_write(target, errno);
  close(file);
}

PendingFile::~PendingFile() { discard(); }

void PendingFile::discard() noexcept {
  if (!temporary_.empty()) unlink(temporary_.c_str());
  temporary_.clear();
}

void PendingFile::commit() {
  const int file = open(temporary_.c_str(), O_WRONLY);
  const int error = file < 0 || fsync(file) != 0 ? errno : 0;
  if (file >= 0) close(file);
  if (error != 0) fail_to_write(target_, error);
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
