#include <fmt/ranges.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

#include "core/error.hpp"
#include "core/launcher.hpp"
#include "core/strings.hpp"
#include "core/threads.hpp"
#include "parallel/runtime.hpp"

namespace blendspace::parallel {
namespace {

/// MPI tells this before it has started.
std::string library_version() {
  std::string text(MPI_MAX_LIBRARY_VERSION_STRING, '\0');
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  return text.substr(0, text.find('\0'));
}

bool is_open_mpi() { return library_version().starts_with("Open MPI"); }

/// Such as "Open MPI v4.1.4".
std::string library_name() {
  const std::string version = library_version();
  const std::string title = version.substr(0, version.find_first_of(",\n"));
  return fmt::format("{}", fmt::join(words_of(title), " "));
}

/// Whether Open MPI was built with Slurm's own PMI library, as some sites' are.
bool has_slurm_pmi() {
  // Asking loads its components, which then keep what the environment says of the launcher.
  const pid_t asker = fork();
  if (asker == 0) {
    int unused = 0;
    MPI_T_init_thread(MPI_THREAD_SINGLE, &unused);
    for (const char* component : {"opal_pmix_s1", "opal_pmix_s2", "opal_pmix_cray"}) {
      if (MPI_T_category_get_index(component, &unused) == MPI_SUCCESS) _exit(EXIT_SUCCESS);
    }
    _exit(EXIT_FAILURE);
  }
  int status = -1;
  while (asker > 0 && waitpid(asker, &status, 0) < 0 && errno == EINTR) {
  }
  return status == 0;
}

/// False only where trying is known to fail, since MPI may then abort the whole process.
bool may_join(const Launcher& given) {
  if (is_open_mpi())
    return given.interface == Launcher::Interface::pmix || std::getenv("FLUX_JOB_ID") != nullptr ||
           (given.is_slurm && has_slurm_pmi());
  // MPICH's version lists the options that it was built with.
  const std::string version = library_version();
  return given.interface != Launcher::Interface::pmix || !version.starts_with("MPICH") ||
         lower_ascii(version).find("pmix") != std::string::npos;
}

/// Makes a process start MPI as a lone one does, which it can do again and again from a script. The
/// user's settings for files, such as how to lock them, stay.
void forget_launcher() {
  std::vector<std::string> names;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    for (const char* prefix : {"PMIX_", "PMI_", "OMPI_COMM_", "OMPI_MCA_ess", "OMPI_MCA_orte_",
                               "OMPI_MCA_pmix", "SLURM_STEP", "SLURM_NODELIST"}) {
      if (text.starts_with(prefix)) names.emplace_back(text.substr(0, text.find('=')));
    }
  }
  for (const std::string& name : names) unsetenv(name.c_str());
}

void prepare_to_run_alone() {
  forget_launcher();
  // A lone process needs no daemon and no network, and starts ten times faster without them.
  setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
  // Lone processes would all share one such folder, and remove it from under each other.
  setenv("OMPI_MCA_orte_create_session_dirs", "0", 0);
  setenv("OMPI_MCA_pml", "ob1", 0);
  setenv("OMPI_MCA_btl", "self", 0);
  setenv("HWLOC_COMPONENTS", "-gl,-opencl,-pci", 0);
}

/// Open MPI passes messages within a machine through sparse files in /dev/shm, and a rank dies of
/// SIGBUS if they outgrow it. A container's is often 64 MB, so they then go to the job's own
/// folder.
void avoid_small_shared_memory(const Launcher& given) {
  constexpr double bytes_per_rank = 16 << 20;
  const char* told = std::getenv("OMPI_COMM_WORLD_LOCAL_SIZE");
  const Index at_most = std::min<Index>(given.size, std::thread::hardware_concurrency());
  const Index here =
      std::max<Index>(2, parse_integer(told != nullptr ? told : "").value_or(at_most));
  struct statvfs space {};
  // A tmpfs without a limit has no blocks.
  if (statvfs("/dev/shm", &space) != 0 || space.f_blocks == 0 ||
      static_cast<double>(space.f_bavail * space.f_frsize) >=
          bytes_per_rank * static_cast<double>(here))
    return;
  const char* folder = "/tmp";
  for (const char* name : {"TMPDIR", "PMIX_SERVER_TMPDIR"}) {
    if (const char* value = std::getenv(name); value != nullptr && access(value, W_OK) == 0)
      folder = value;
  }
  setenv("OMPI_MCA_btl_vader_backing_directory", folder, 0);
  setenv("OMPI_MCA_btl_sm_backing_directory", folder, 0);
  // It would also make a semaphore there for each file that is written.
  setenv("OMPI_MCA_sharedfp", "^sm", 0);
}

}  // namespace

void start_mpi(int thread_level) {
  const bool joins = launched() && may_join(launcher());
  // Open MPI has one for its events, and one for the launcher's messages.
  const int own_threads = !is_open_mpi() ? 0 : joins ? 2 : 1;
  if (threads_that_start(own_threads) < own_threads)
    fail("MPI cannot start its threads; raise `ulimit -u` or `ulimit -v`, or end other processes");
  joins ? avoid_small_shared_memory(launcher()) : prepare_to_run_alone();
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, thread_level, &provided);
}

void require_joined(MPI_Comm comm) {
  const Launcher& given = launcher();
  int joined = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &joined);
  if (joined > 1 || comm == MPI_COMM_SELF || (given.size <= 1 && given.rank == 0)) return;
  const std::string remedy = given.is_slurm
                                 ? fmt::format("use `srun --mpi={}`, or that MPI's own mpirun",
                                               is_open_mpi() ? "pmix" : "pmi2")
                                 : "use the mpirun of the MPI that it was built with";
  fail<UsageError>(
      "Blendspace was built with {}, which cannot join the processes of {}; {}. If each "
      "process is meant to work by itself, set BLENDSPACE_ALONE=1",
      library_name(), given.name, remedy);
}

void require_callable() {
  int has_ended = 0;
  MPI_Finalized(&has_ended);
  if (has_ended != 0)
    fail<UsageError>("MPI has ended, and cannot start again; call this before MPI_Finalize");
  int level = 0;
  int is_main = 0;
  MPI_Query_thread(&level);
  MPI_Is_thread_main(&is_main);
  if (level < MPI_THREAD_SERIALIZED && is_main == 0)
    fail<UsageError>(
        "MPI was started for one thread, and this is another; call this from that thread, or start "
        "MPI with MPI_THREAD_SERIALIZED, which is mpi4py.rc.thread_level = 'serialized' in Python");
}

}  // namespace blendspace::parallel
