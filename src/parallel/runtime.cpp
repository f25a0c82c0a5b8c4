#include "parallel/runtime.hpp"

#include <unistd.h>

#include <cstdlib>

#include "core/log.hpp"
#include "core/strings.hpp"

namespace blendspace::parallel {

namespace {

bool unsound = false;
void (*last_words)() = nullptr;

/// The first of these environment variables that holds a number.
std::optional<Index> launcher_says(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (const char* value = std::getenv(name)) return parse_integer(value);
  }
  return std::nullopt;
}

std::optional<Index> launched_rank() {
  return launcher_says({"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"});
}

/// Makes the only process of a launcher start MPI as a lone one does, which it can do again and
/// again from a script. The user's settings for files, such as how to lock them, stay.
void forget_launcher() {
  std::vector<std::string> names;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text(*entry);
    for (const char* prefix : {"PMIX_", "PMI_", "OMPI_COMM_", "OMPI_MCA_ess", "OMPI_MCA_orte_",
                               "OMPI_MCA_pmix", "SLURM_STEP", "SLURM_NODELIST"}) {
      if (text.starts_with(prefix)) names.emplace_back(text.substr(0, text.find('=')));
    }
  }
  for (const std::string& name : names) unsetenv(name.c_str());
}

}  // namespace

void mark_unsound() { unsound = true; }
bool is_unsound() { return unsound; }

bool launched() {
  return launched_rank() &&
         launcher_says({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) != 1;
}

bool has_launcher() {
  static const bool at_start = launched_rank().has_value();
  return at_start;
}

bool is_first_launched() { return launched_rank().value_or(0) == 0; }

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
  MPI_Comm_dup(MPI_COMM_WORLD, &failures_);
  if (!Comm::world().is_root()) log::silence(true);
}

Runtime::~Runtime() {
  MPI_Comm_free(&failures_);
  if (!started_here_) return;
  if (last_words != nullptr) last_words();
  MPI_Finalize();
}

bool Runtime::all_failed() const {
  constexpr double patience_seconds = 5;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(failures_, &request);
  int arrived = 0;
  for (const Stopwatch watch; arrived == 0 && watch.seconds() < patience_seconds; usleep(1000)) {
    MPI_Test(&request, &arrived, MPI_STATUS_IGNORE);
  }
  return arrived != 0;
}

void Runtime::abort(int exit_code) {
  if (Comm::world().size() > 1) MPI_Abort(MPI_COMM_WORLD, exit_code);
  std::_Exit(exit_code);
}

void before_finalize(void (*clean_up)()) { last_words = clean_up; }

}  // namespace blendspace::parallel
