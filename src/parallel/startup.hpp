#pragma once

#include <mpi.h>

/// Whether this MPI and the launcher understand each other. If not, each process would work alone,
/// on its own share of the data, or MPI would abort. All of this is Local.
namespace blendspace::parallel {

/// Starts MPI with this level of thread support: with the launcher's other processes if it may be
/// able to join them, and otherwise alone.
/// @throws InputError if the process's limits leave MPI no threads.
void start_mpi(int thread_level);

/// Work on MPI_COMM_SELF is meant to be done alone, and always passes.
/// @throws UsageError if a launcher started several processes, and MPI has not joined them.
void require_joined(MPI_Comm comm);

/// @throws UsageError if MPI has ended, or was started for use by another thread than this one.
void require_callable();

}  // namespace blendspace::parallel
