#pragma once

/// What the environment says of mpirun or srun. None of it needs MPI.
namespace blendspace {

/// Whether mpirun or srun started this process as one of several.
bool launched();

/// Whether a launcher started it at all, if only as its one process.
bool has_launcher();

/// Whether this process is alone or the first of those, without starting MPI. Each process
/// that a launcher starts can start MPI once, so a script's small commands should not use that up.
bool is_first_launched();

}  // namespace blendspace
