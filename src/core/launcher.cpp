#include "core/launcher.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "core/strings.hpp"

namespace blendspace {
namespace {

using Interface = Launcher::Interface;

/// The number in the first of these environment variables that is set.
std::optional<Index> launcher_says(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (const char* value = std::getenv(name)) return parse_integer(value);
  }
  return std::nullopt;
}

bool is_set(const char* name) { return std::getenv(name) != nullptr; }

/// Whether this process descends from the shell of `srun --pty bash`. That shell is the first of
/// the step's tasks, but the others never run what is typed in it.
bool is_in_slurm_shell() {
  const Index task = launcher_says({"SLURM_TASK_PID"}).value_or(0);
  if (!is_set("SLURM_PTY_PORT") || launcher_says({"SLURM_PROCID"}) > 0 || task == getpid())
    return false;
  // A step that is started from the shell inherits the variable, but not the terminal.
  std::error_code unreadable;
  const std::string input =
      std::filesystem::read_symlink(fmt::format("/proc/{}/fd/0", task), unreadable);
  return unreadable || input.starts_with("/dev/pts/");
}

Launcher slurm_step(Interface interface, const char* name) {
  if (is_in_slurm_shell()) return {};
  return {name, interface, true,
          launcher_says({"PMIX_RANK", "PMI_RANK", "SLURM_PROCID"}).value_or(0),
          launcher_says({"SLURM_STEP_NUM_TASKS", "PMI_SIZE"}).value_or(0)};
}

/// An mpirun within a Slurm job passes Slurm's variables on, so its own are looked for first.
Launcher read_launcher() {
  if (launcher_says({"BLENDSPACE_ALONE"}) > 0) return {};
  if (const auto rank = launcher_says({"OMPI_COMM_WORLD_RANK"}))
    return {"Open MPI's mpirun", Interface::pmix, false, *rank,
            launcher_says({"OMPI_COMM_WORLD_SIZE"}).value_or(0)};
  if (const auto rank = launcher_says({"MV2_COMM_WORLD_RANK"}))
    return {"MVAPICH's mpirun_rsh", Interface::pmi, false, *rank,
            launcher_says({"MV2_COMM_WORLD_SIZE"}).value_or(0)};
  const bool is_step = is_set("SLURM_STEP_NUM_TASKS");
  if (const auto rank = launcher_says({"PMI_RANK", "PMI_ID"})) {
    if (is_step && !is_set("MPI_LOCALNRANKS")) return slurm_step(Interface::pmi, "srun with PMI-2");
    const bool is_intel = is_set("I_MPI_HYDRA_TOPOLIB") || is_set("I_MPI_MPIRUN");
    // With -pmi-port, Hydra tells only how many it started on this machine.
    return {is_intel ? "Intel MPI's mpiexec" : "MPICH's mpiexec, or one like it", Interface::pmi,
            false, *rank, launcher_says({"PMI_SIZE", "MPI_LOCALNRANKS"}).value_or(0)};
  }
  if (const auto rank = launcher_says({"PMIX_RANK"})) {
    if (is_step) return slurm_step(Interface::pmix, "srun with PMIx");
    return {"a launcher with PMIx", Interface::pmix, false, *rank, 0};
  }
  return is_step ? slurm_step(Interface::none, "srun without PMI or PMIx") : Launcher();
}

}  // namespace

const Launcher& launcher() {
  static const Launcher at_start = read_launcher();
  return at_start;
}

bool launched() { return launcher().size != 1 || launcher().rank > 0; }

bool has_launcher() { return !launcher().name.empty(); }

bool is_first_launched() { return launcher().rank == 0; }

}  // namespace blendspace
