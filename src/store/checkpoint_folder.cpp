#include "store/checkpoint_folder.hpp"

#include <array>

#include "core/error.hpp"
#include "store/writer.hpp"

namespace blendspace::store {
namespace {

constexpr const char* checkpoint_format = "blendspace-checkpoint";
constexpr int checkpoint_version = 1;
constexpr const char* matrix_name = "matrix.h5";
constexpr const char* state_name = "state.h5";
constexpr const char* iteration_path = "/checkpoint_iteration";

volatile std::sig_atomic_t stop_requested = 0;

void open_saved(parallel::Comm comm, const std::filesystem::path& path,
                std::optional<Reader>& reader) {
  std::error_code ignored;
  if (!comm.any(comm.is_root() && std::filesystem::exists(path, ignored))) return;
  comm.agree([&] {
    const model::File& file = reader.emplace(path).file();
    if (file.attribute("format") != checkpoint_format ||
        file.attribute("format_version") != std::to_string(checkpoint_version)) {
      fail("{} is not a checkpoint that this version can read; choose another --checkpoint folder",
           path.string());
    }
  });
}

}  // namespace

CheckpointFolder::CheckpointFolder(parallel::Comm comm, const std::string& folder,
                                   double interval_seconds)
    : comm_(comm), folder_(folder), interval_seconds_(interval_seconds) {
  comm.agree([&] {
    if (!comm.is_root()) return;
    std::error_code error;
    std::filesystem::create_directories(folder_, error);
    if (error) {
      fail("cannot make the checkpoint folder {}: {}; choose another", folder, error.message());
    }
  });
  open_saved(comm, folder_ / matrix_name, matrix_);
  // A state belongs to the matrix beside it; without that it may be of other data.
  if (matrix_) open_saved(comm, folder_ / state_name, state_);
  if (!matrix_) clear();
  comm.agree([&] {
    if (state_) resumed_at_ = state_->read<Index>(iteration_path).at(0);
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

void CheckpointFolder::write(const std::filesystem::path& path, const Save& save) {
  Writer writer(comm_, path);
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

void CheckpointFolder::save_matrix(const Save& save) {
  write(folder_ / matrix_name, save);
  log::note("checkpoint: saved the matrix");
  if (comm_.any(stop_requested != 0)) stop();
}

void CheckpointFolder::keep(Index iteration, const Save& save) {
  write(folder_ / state_name, [&](parallel::ArraySink& sink) {
    sink.write_once(iteration_path, std::array{iteration});
    save(sink);
  });
  log::note(fmt::format("checkpoint: saved iteration {}", iteration));
}

void CheckpointFolder::offer(Index iteration, const Save& save) {
  enum Wish { go_on, save_and_go_on, save_and_stop };
  const bool due = since_save_.seconds() >= interval_seconds_;
  const int wish = comm_.max<int>(stop_requested != 0 ? save_and_stop
                                  : due               ? save_and_go_on
                                                      : go_on);
  if (wish != go_on) keep(iteration, save);
  if (wish == save_and_stop) stop();
}

void CheckpointFolder::clear() {
  matrix_.reset();
  state_.reset();
  comm_.barrier();
  if (!comm_.is_root()) return;
  std::error_code ignored;
  for (const char* name : {state_name, matrix_name})
    std::filesystem::remove(folder_ / name, ignored);
}

}  // namespace blendspace::store
