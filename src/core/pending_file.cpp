#include "core/pending_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <map>
#include <random>
#include <utility>

#include "core/error.hpp"
#include "core/strings.hpp"

namespace blendspace {
namespace {

namespace fs = std::filesystem;

/// A temporary file is TARGET.TAG.partial, and its lock TARGET.TAG.partial.lock.
constexpr std::string_view partial_suffix = ".partial";
constexpr std::string_view lock_suffix = ".lock";
constexpr std::size_t tag_length = 8;

/// Whether the text starts with `.TAG.partial`.
bool starts_with_tag(std::string_view text) {
  return text.starts_with('.') && text.find_first_not_of("0123456789abcdef", 1) == 1 + tag_length &&
         text.substr(1 + tag_length).starts_with(partial_suffix);
}

constexpr std::size_t marks_length = 1 + tag_length + partial_suffix.size();

mode_t mode_in_place_of(const fs::path& target) {
  struct stat old {};
  return stat(target.c_str(), &old) == 0 ? (old.st_mode & DEFFILEMODE) | S_IRUSR | S_IWUSR
                                         : DEFFILEMODE;
}

}  // namespace

void fail_to_write(const fs::path& target, int error) {
  const bool full = error == ENOSPC || error == EDQUOT || error == EFBIG;
  fail("cannot write {}: {}; {}", target.string(), std::strerror(error),
       full ? "free some space or write to another disk"
            : "choose a file in a folder that exists and that you may write to");
}

std::vector<RemovedOnSignal> remove_pending_on_signal(const fs::path& temporary) {
  std::vector<RemovedOnSignal> both;
  both.emplace_back(temporary);
  both.emplace_back(temporary.string() + std::string(lock_suffix));
  return both;
}

bool is_pending_name(std::string_view name) {
  if (name.ends_with(lock_suffix)) name.remove_suffix(lock_suffix.size());
  return name.size() > marks_length && starts_with_tag(name.substr(name.size() - marks_length));
}

void remove_abandoned(const fs::path& target) {
  const std::string prefix = target.filename();
  // A temporary file may itself be a target, as in `tune`, so several files can share one lock.
  std::map<std::string, std::vector<fs::path>> by_temporary;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(fs::absolute(target).parent_path(), ignored)) {
    const std::string name = entry.path().filename();
    if (name.starts_with(prefix) && starts_with_tag(name.substr(prefix.size())) &&
        is_pending_name(name))
      by_temporary[target.parent_path() / name.substr(0, prefix.size() + marks_length)].push_back(
          entry.path());
  }
  for (const auto& [temporary, files] : by_temporary) {
    // A lock is made before its file and removed after it, so a file without one has no owner.
    const std::string lock = temporary + std::string(lock_suffix);
    if (fs::exists(lock, ignored) && !FileLock::is_surely_free(lock)) continue;
    for (const fs::path& file : files) unlink(file.c_str());
  }
}

std::optional<int> descriptor_named(const fs::path& path) {
  constexpr int most_links = 40;
  std::error_code error;
  const fs::path own = fs::canonical("/proc/self/fd", error);
  fs::path step = fs::absolute(path, error);
  for (int links = 0; links < most_links && !error; ++links) {
    const fs::path folder = fs::canonical(step.parent_path(), error);
    if (!error && folder == own) return parse_integer(step.filename().string());
    if (!error) step = folder / fs::read_symlink(step, error);
  }
  return std::nullopt;
}

PendingFile::PendingFile(const std::filesystem::path& target) {
  std::error_code error;
  // Follows a link, so that the rename replaces the file that it points to.
  target_ = std::filesystem::weakly_canonical(std::filesystem::absolute(target, error), error);
  if (error) fail_to_write(target, error.value());
  const auto status = std::filesystem::status(target_, error);
  if (descriptor_named(target) || (exists(status) && !is_regular_file(status))) {
    fail("cannot write {}: it is a folder or a device; name a file", target.string());
  }
  remove_abandoned(target_);
  try {
    while (!in_use_) {
      temporary_ = fmt::format("{}.{:0{}x}{}", target_.string(), std::random_device()(), tag_length,
                               partial_suffix);
      on_signal_ = remove_pending_on_signal(temporary_);
      in_use_ = FileLock::take(temporary_.string() + std::string(lock_suffix));
    }
  } catch (const std::system_error& refusal) {
    fail_to_write(target, refusal.code().value());
  }
  descriptor_ =
      open(temporary_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode_in_place_of(target_));
  if (descriptor_ < 0) fail_to_write(target, errno);
}

PendingFile::~PendingFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
  close(descriptor_);
}

void PendingFile::remove_for_another() {
  close(std::exchange(descriptor_, -1));
  if (unlink(temporary_.c_str()) != 0) fail_to_write(target_, errno);
}

void PendingFile::take_back() {
  descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CLOEXEC);
  if (descriptor_ < 0) fail_to_write(target_, errno);
  if (struct stat made{}; fstat(descriptor_, &made) == 0)
    fchmod(descriptor_, made.st_mode & mode_in_place_of(target_));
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
  in_use_.reset();
  // The new name must outlast a power cut too, since a checkpoint may be removed next. Some file
  // systems cannot sync a folder, and need not.
  if (const int folder = open(target_.parent_path().c_str(), O_RDONLY | O_CLOEXEC); folder >= 0) {
    fsync(folder);
    close(folder);
  }
}

}  // namespace blendspace
