#include "parallel/runtime.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <future>
#include <optional>
#include <thread>

#include "core/log.hpp"
#include "core/temporary.hpp"

namespace blendspace::parallel {

namespace {

bool unsound = false;
void (*finalizer)() = nullptr;

std::vector<std::string> environment() {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) entries.emplace_back(*entry);
  return entries;
}

void restore_environment(const std::vector<std::string>& before) {
  for (const std::string& entry : environment()) {
    if (std::ranges::count(before, entry) == 0) unsetenv(entry.substr(0, entry.find('=')).c_str());
  }
  for (const std::string& entry : before) {
    if (const std::size_t equals = entry.find('='); equals != std::string::npos)
      setenv(entry.substr(0, equals).c_str(), entry.c_str() + equals + 1, 0);
  }
}

/// MPI within another program, from the first call that needs it until the process exits.
class EmbeddedRuntime {
 public:
  EmbeddedRuntime() {
    int running = 0;
    MPI_Initialized(&running);
    if (running != 0) return;
    if (gettid() == process_) {
      start();
      return;
    }
    // The thread that starts MPI must end it, and the caller's may be gone by then.
    std::packaged_task<void()> starting([this] { start(); });
    std::future<void> started = starting.get_future();
    keeper_ = std::thread([this, task = std::move(starting), exit = exit_.get_future()]() mutable {
      task();
      if (!runtime_) return;
      exit.wait();
      runtime_.reset();
    });
    started.wait();
    if (!runtime_) keeper_.join();
    started.get();
  }

  void end() {
    // A forked child has a copy of MPI's state, but it is the parent's to end.
    if (getpid() != process_) return;
    if (!keeper_.joinable()) return runtime_.reset();
    exit_.set_value();
    keeper_.join();
  }

 private:
  void start() {
    const std::vector<std::string> before = environment();
    runtime_.emplace(MPI_THREAD_SERIALIZED);
    // With what starting MPI leaves in the environment, the host program could not run mpirun.
    if (Comm::world().size() == 1) restore_environment(before);
  }

  pid_t process_ = getpid();
  std::optional<Runtime> runtime_;
  std::promise<void> exit_;
  std::thread keeper_;
};

}  // namespace

void mark_unsound() { unsound = true; }
bool is_unsound() { return unsound; }

Runtime::Runtime(int thread_level) {
  int running = 0;
  MPI_Initialized(&running);
  started_here_ = running == 0;
  if (started_here_) start_mpi(thread_level);
}

Runtime::~Runtime() {
  int has_ended = 0;
  MPI_Finalized(&has_ended);
  if (!started_here_ || has_ended != 0) return;
  if (finalizer != nullptr) finalizer();
  MPI_Finalize();
}

void run_until_exit() {
  static const std::unique_ptr<EmbeddedRuntime, void (*)(EmbeddedRuntime*)> embedded(
      new EmbeddedRuntime, [](EmbeddedRuntime* only) { only->end(); });
  require_callable();
}

RankGroup::RankGroup(MPI_Comm original) : work_(original), failures_(original) {
  require_joined(original);
  was_silent_ = log::silence(!comm().is_root());
}

RankGroup::~RankGroup() { log::silence(was_silent_); }

bool RankGroup::all_failed() const {
  constexpr double patience_seconds = 5;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(failures_.get().get(), &request);
  int arrived = 0;
  for (const Stopwatch watch; arrived == 0 && watch.seconds() < patience_seconds; usleep(1000)) {
    MPI_Test(&request, &arrived, MPI_STATUS_IGNORE);
  }
  return arrived != 0;
}

void RankGroup::abort(int exit_code) const {
  remove_temporaries();
  if (Comm::world().size() > 1) MPI_Abort(comm().get(), exit_code);
  std::_Exit(exit_code);
}

void before_finalize(void (*clean_up)()) { finalizer = clean_up; }

}  // namespace blendspace::parallel
