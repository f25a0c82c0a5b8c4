#pragma once

#include <cstdint>
#include <string>

/// What the environment says of mpirun or srun. None of it needs MPI. Each process that a launcher
/// starts can start MPI once, so a script's small commands should not use that up.
namespace blendspace {

struct Launcher {
  /// How it offers to introduce its processes to each other.
  enum class Interface { none, pmi, pmix };

  /// For messages. Empty if no launcher started this process.
  std::string name;
  Interface interface = Interface::none;
  bool is_slurm = false;
  std::int64_t rank = 0;
  /// 0 if it does not say.
  std::int64_t size = 1;
};

/// As the environment was at the first call. A shell that `srun --pty` opened has none, and nor has
/// a process with BLENDSPACE_ALONE=1.
const Launcher& launcher();

/// Whether a launcher started this process as one of several, for all that it says.
bool launched();

/// Whether a launcher started it at all, if only as its one process.
bool has_launcher();

/// Whether this process is alone or the first of those.
bool is_first_launched();

}  // namespace blendspace
