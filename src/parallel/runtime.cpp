#include "parallel/runtime.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "core/launcher.hpp"
#include "core/log.hpp"

namespace blendspace::parallel {

namespace {

bool unsound = false;
void (*last_words)() = nullptr;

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

/// Makes the only process of a launcher start MPI as a lone one does, which it can do again and
/// again from a script. The user's settings for files, such as how to lock them, stay.
void forget_launcher() {
  for (const std::string& text : environment()) {
    for (const char* prefix : {"PMIX_", "PMI_", "OMPI_COMM_", "OMPI_MCA_ess", "OMPI_MCA_orte_",
                               "OMPI_MCA_pmix", "SLURM_STEP", "SLURM_NODELIST"}) {
      if (text.starts_with(prefix)) unsetenv(text.substr(0, text.find('=')).c_str());
    }
  }
}

}  // namespace

void mark_unsound() { unsound = true; }
bool is_unsound() { return unsound; }

Runtime::Runtime() {
  int running = 0;
  MPI_Initialized(&running);
  started_here_ = running == 0;
  if (started_here_) {
    if (!launched()) {
      if (has_launcher()) forget_launcher();
      // A lone process needs no daemon and no network, and starts ten times faster without them.
      setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
      // Lone processes would all share one such folder, and remove it from under each other.
      setenv("OMPI_MCA_orte_create_session_dirs", "0", 0);
      setenv("OMPI_MCA_pml", "ob1", 0);
      setenv("OMPI_MCA_btl", "self", 0);
      setenv("HWLOC_COMPONENTS", "-gl,-opencl,-pci", 0);
    }
    MPI_Init(nullptr, nullptr);
  }
}

Runtime::~Runtime() {
  if (!started_here_) return;
  if (last_words != nullptr) last_words();
  MPI_Finalize();
}

void run_until_exit() {
  static const struct Guest {
    /// With what starting MPI leaves in the environment, the host program could not run mpirun.
    Guest() {
      const std::vector<std::string> before = environment();
      runtime.emplace();
      if (Comm::world().size() == 1) restore_environment(before);
    }
    std::optional<Runtime> runtime;
  } until_exit;
}

Crew::Crew(MPI_Comm original)
    : work_(original), failures_(original), was_silent_(log::silence(!comm().is_root())) {}

Crew::~Crew() { log::silence(was_silent_); }

bool Crew::all_failed() const {
  constexpr double patience_seconds = 5;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(failures_.get().get(), &request);
  int arrived = 0;
  for (const Stopwatch watch; arrived == 0 && watch.seconds() < patience_seconds; usleep(1000)) {
    MPI_Test(&request, &arrived, MPI_STATUS_IGNORE);
  }
  return arrived != 0;
}

void Crew::abort(int exit_code) const {
  if (Comm::world().size() > 1) MPI_Abort(comm().get(), exit_code);
  std::_Exit(exit_code);
}

void before_finalize(void (*clean_up)()) { last_words = clean_up; }

}  // namespace blendspace::parallel
