#include "store/checkpoint_folder.hpp"

#include <array>
#include <set>
#include <thread>

#include "core/error.hpp"
#include "core/hash.hpp"
#include "core/pending_file.hpp"
#include "model/older/gaps.hpp"
#include "model/schema.hpp"
#include "store/writer.hpp"

namespace blendspace::store {
namespace {

constexpr const char* checkpoint_format = "blendspace-checkpoint";
constexpr int checkpoint_version = 1;
constexpr const char* matrix_name = "matrix.h5";
constexpr const char* state_name = "state.h5";
constexpr const char* reading_prefix = "reading-";
constexpr const char* lock_name = ".blendspace-lock";
constexpr const char* iteration_path = "/checkpoint_iteration";

volatile std::sig_atomic_t stop_requested = 0;

namespace fs = std::filesystem;

/// A link counts, even if it leads nowhere.
bool is_there(const fs::path& path) {
  std::error_code ignored;
  return exists(fs::symlink_status(path, ignored));
}

/// Local. Without locks, another build may have come by; and the user may have put anything there.
bool is_ours(const fs::path& path, const std::string& identity) {
  try {
    const model::File file(path);
    return file.attribute("format") == checkpoint_format &&
           model::older::has_identity(file, identity);
  } catch (const InputError&) {
    return false;
  }
}

void open_saved(parallel::Comm comm, const fs::path& path, std::optional<Reader>& reader) {
  if (!comm.any(comm.is_root() && is_there(path))) return;
  comm.agree([&] {
    std::string fault;
    try {
      const model::File& file = reader.emplace(path).file();
      if (file.attribute("format") == checkpoint_format &&
          file.attribute("format_version") == std::to_string(checkpoint_version))
        return;
    } catch (const InputError&) {
      fault = ", or it is damaged";
    }
    fail(
        "{} is not a checkpoint that this version can read{}. It was left as it is; move it, or "
        "choose another --checkpoint folder",
        path.string(), fault);
  });
}

}  // namespace

void CheckpointFolder::claim(const std::string& output) {
  std::error_code error;
  fs::create_directories(folder_, error);
  if (error)
    fail("cannot make the checkpoint folder {}: {}; choose another", folder_.string(),
         error.message());
  for (const char* name : {matrix_name, state_name, lock_name}) {
    if (fs::weakly_canonical(fs::absolute(folder_ / name), error) ==
        fs::weakly_canonical(fs::absolute(output), error))
      fail<UsageError>(
          "-o {} is a file that the checkpoint needs; choose another name or --checkpoint folder",
          output);
  }
  // The ranks of a killed run outlive their launcher by a second or two.
  constexpr double patience_seconds = 5;
  try {
    for (const Stopwatch watch; !(owner_ = FileLock::take(folder_ / lock_name));) {
      if (watch.seconds() > patience_seconds)
        fail(
            "another build is using the checkpoint folder {}; give each build a --checkpoint "
            "folder of its own",
            folder_.string());
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
  } catch (const std::system_error& refusal) {
    fail_to_write(folder_, refusal.code().value());
  }
  lock_on_signal_.emplace(folder_ / lock_name);
  for (const char* name : {matrix_name, state_name}) remove_abandoned(folder_ / name);
}

CheckpointFolder::CheckpointFolder(parallel::Comm comm, const std::string& folder,
                                   double interval_seconds, const std::string& output)
    : comm_(comm), folder_(folder), interval_seconds_(interval_seconds) {
  comm.agree([&] {
    if (comm.is_root()) claim(output);
  });
  open_saved(comm, folder_ / matrix_name, matrix_);
  open_saved(comm, folder_ / state_name, state_);
  comm.agree([&] {
    if (!matrix_) {
      // A state belongs to the matrix beside it; without that it may be of other data.
      std::error_code ignored;
      if (state_ && comm.is_root()) fs::remove(folder_ / state_name, ignored);
      return state_.reset();
    }
    identity_ = matrix_->file().text(model::schema::checkpoint_identity);
    if (!state_) return;
    if (!model::older::has_identity(state_->file(), identity_))
      fail(
          "{} belongs to another build than the matrix beside it; remove it, and give each build a "
          "--checkpoint folder of its own",
          (folder_ / state_name).string());
    resumed_at_ = state_->read<Index>(iteration_path).at(0);
  });

  stop_requested = 0;
  struct sigaction action {};
  action.sa_handler = [](int /*signal*/) { stop_requested = 1; };
  action.sa_flags = SA_RESTART;
  sigaction(SIGUSR1, &action, &earlier_usr1_);
  sigaction(SIGTERM, &action, &earlier_term_);
}

CheckpointFolder::~CheckpointFolder() {
  sigaction(SIGUSR1, &earlier_usr1_, nullptr);
  sigaction(SIGTERM, &earlier_term_, nullptr);
}

void CheckpointFolder::write(const fs::path& path, const Save& save) {
  comm_.agree([&] {
    if (comm_.is_root() && is_there(path) && !is_ours(path, identity_))
      fail(
          "something else has written {} while this build ran; give each build a --checkpoint "
          "folder of its own",
          path.string());
  });
  Writer writer(comm_, path);
  writer.write_once(model::schema::checkpoint_identity, identity_);
  writer.attribute("format", checkpoint_format);
  writer.attribute("format_version", checkpoint_version);
  save(writer);
  writer.commit();
  since_save_ = {};
}

void CheckpointFolder::stop() const {
  fail<Interrupted>(
      "stopped on a signal, with a checkpoint in {}; run the same command again to resume",
      folder_.string());
}

void CheckpointFolder::save_matrix(const std::string& identity, const Save& save) {
  identity_ = identity;
  write(folder_ / matrix_name, save);
  remove_readings();
  log::note("checkpoint: saved the matrix");
  if (comm_.any(stop_requested != 0)) stop();
}

bool CheckpointFolder::is_asked_to_stop() const { return stop_requested != 0; }

fs::path CheckpointFolder::reading_path(const std::string& identity) const {
  return folder_ / fmt::format("{}{:016x}.h5", reading_prefix, hash(identity));
}

const parallel::ArraySource* CheckpointFolder::saved_reading(const std::string& identity) {
  reading_.reset();
  open_saved(comm_, reading_path(identity), reading_);
  return reading_ ? &*reading_ : nullptr;
}

void CheckpointFolder::keep_reading(const std::string& identity, const Save& save) {
  write(reading_path(identity), save);
  log::note("checkpoint: saved what has been read");
}

/// Those of other inputs go too, since the folder now belongs to the matrix.
void CheckpointFolder::remove_readings() {
  reading_.reset();
  comm_.barrier();
  if (!comm_.is_root()) return;
  std::error_code ignored;
  const std::size_t name_length = reading_path("").filename().string().size();
  std::set<fs::path> readings;
  for (const auto& entry : fs::directory_iterator(folder_, ignored)) {
    const std::string name = entry.path().filename();
    if (name.starts_with(reading_prefix)) readings.insert(folder_ / name.substr(0, name_length));
  }
  for (const fs::path& path : readings) {
    remove_abandoned(path);
    if (is_ours(path, "")) fs::remove(path, ignored);
  }
}

std::string CheckpointFolder::model_path() {
  // The name says whose it is, so that no other file can be mistaken for it.
  model_path_ = folder_ / fmt::format("factored-{:016x}.h5", hash(identity_));
  return model_path_;
}

bool CheckpointFolder::has_model() const {
  return comm_.any(comm_.is_root() && is_there(model_path_));
}

void CheckpointFolder::keep(Index iteration, const Save& save) {
  write(folder_ / state_name, [&](parallel::ArraySink& sink) {
    sink.write_once(iteration_path, std::array{iteration});
    save(sink);
  });
  log::note(fmt::format("checkpoint: saved iteration {}", iteration));
}

void CheckpointFolder::offer(Index iteration, const Save& save) {
  enum Action { go_on, save_and_go_on, save_and_stop };
  const bool due = since_save_.seconds() >= interval_seconds_;
  const int action = comm_.max<int>(stop_requested != 0 ? save_and_stop
                                    : due               ? save_and_go_on
                                                        : go_on);
  if (action != go_on) keep(iteration, save);
  if (action == save_and_stop) stop();
}

void CheckpointFolder::clear() {
  matrix_.reset();
  state_.reset();
  remove_readings();
  if (!comm_.is_root()) return;
  std::error_code ignored;
  // A learner's state is of no use to a solver, so it goes before the factored model does.
  for (const char* name : {state_name, matrix_name}) {
    if (is_ours(folder_ / name, identity_)) fs::remove(folder_ / name, ignored);
  }
  if (!model_path_.empty()) fs::remove(model_path_, ignored);
}

}  // namespace blendspace::store
