#include "http/served_model.hpp"

#include <filesystem>

#include "core/error.hpp"
#include "core/log.hpp"

namespace blendspace::http {
namespace {

/// Requests wait so long for a new model, and then get the earlier one until it is ready.
constexpr std::chrono::seconds longest_wait_for_model{2};
/// A file that failed is tried again after this even if it is unchanged, since the cause may have
/// been a want of memory or of descriptors.
constexpr std::chrono::seconds wait_before_retry{60};

}  // namespace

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
