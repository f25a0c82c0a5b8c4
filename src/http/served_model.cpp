#include "http/served_model.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/memory.hpp"

namespace blendspace::http {
namespace {

/// Requests wait so long for a new model, and then get the earlier one until it is ready.
constexpr std::chrono::seconds longest_wait_for_model{2};
/// A file that failed is tried again after this even if it is unchanged, since the cause may have
/// been a want of memory or of descriptors.
constexpr std::chrono::seconds wait_before_retry{60};

std::int64_t in_nanoseconds(const timespec& time) {
  return time.tv_sec * std::int64_t{1'000'000'000} + time.tv_nsec;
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
  return {file.st_dev, file.st_ino, file.st_size, in_nanoseconds(file.st_mtim),
          in_nanoseconds(file.st_ctim)};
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
  if (is_copy_) return false;
  // To rename another over it changes it too, but writes nothing.
  const FileState now = FileState::of(fileno(file_.get()));
  return now.bytes != state_.bytes || now.written_at != state_.written_at;
}

std::string renamed_in(std::string text, const std::string& from, const std::string& to) {
  for (auto at = text.find(from); !from.empty() && at != std::string::npos;
       at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

ServedModel::ServedModel(std::string path, bool in_place)
    : path_(std::move(path)),
      name_(std::filesystem::path(path_).filename()),
      in_place_(in_place),
      last_tried_(FileState::at(path_)),
      now_(open(path_, false)) {}

ServedModel::Now ServedModel::open(const std::string& shown, bool verifies) const {
  std::string opened_as = path_;
  try {
    Now opened{.file = std::make_shared<const Snapshot>(path_, in_place_)};
    opened_as = opened.file->path();
    opened.model = std::make_shared<const Model>(opened_as);
    if (verifies) opened.model->verify();
    if (!in_place_ && !opened.file->is_copy())
      log::warn(
          "no folder has room for a copy of the model, so it is served in place; replace it only "
          "with mv on this machine, or point TMPDIR at a folder with room");
    return opened;
  } catch (const std::exception& caught) {
    throw InputError(renamed_in(as_error(caught).what(), opened_as, shown));
  }
}

void ServedModel::start_loading() {
  const auto load = [this]() -> Now {
    // The time limit of the request that came first does not apply.
    const Listener without_limit;
    try {
      // A file that is still being filled in may open well, and lack some of its rows.
      return open(name_, true);
    } catch (const Error& error) {
      return {.problem = error.what()};
    }
  };
  loading_since_ = Clock::now();
  // It is deferred only if no thread can start.
  loading_ = std::async(std::launch::async | std::launch::deferred, load);
  if (loading_.wait_for(Clock::duration()) == std::future_status::deferred) loading_.wait();
}

void ServedModel::finish_loading() {
  if (!loading_.valid() || loading_.wait_for(Clock::duration()) != std::future_status::ready)
    return;
  const Now loaded = std::exchange(loading_, {}).get();
  if (loaded.model) {
    now_ = loaded;
    log::note("now serving the model " + now_.model->summary().model_id);
    return;
  }
  retry_at_ = Clock::now() + wait_before_retry;
  if (std::exchange(now_.problem, loaded.problem) != loaded.problem)
    log::warn("still serving the earlier model: " + now_.problem);
}

ServedModel::Now ServedModel::now() {
  std::unique_lock lock(mutex_);
  // A load that was under way when this request came may have been of an earlier file.
  for (bool is_current = false; !is_current;) {
    is_current = !loading_.valid();
    if (is_current) {
      const FileState state = FileState::at(path_);
      const bool retries = !now_.problem.empty() && Clock::now() > retry_at_;
      if (std::exchange(last_tried_, state) == state && !retries) break;
      start_loading();
    }
    const std::shared_future<Now> awaited = loading_;
    const Clock::time_point end = loading_since_ + longest_wait_for_model;
    lock.unlock();
    const bool is_ready = awaited.wait_until(end) == std::future_status::ready;
    lock.lock();
    finish_loading();
    if (is_ready) continue;
    Now meanwhile = now_;
    if (loading_.valid()) meanwhile.problem = "the new one is being read";
    return meanwhile;
  }
  return now_;
}

void ServedModel::note_damage(const Model& model, const std::string& message) {
  const std::lock_guard lock(mutex_);
  if (now_.model.get() == &model) now_.damage = message;
}

}  // namespace blendspace::http
