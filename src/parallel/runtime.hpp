#pragma once

#include "parallel/comm.hpp"

namespace blendspace::parallel {

/// Local. Whether mpirun or srun started this process as one of several.
bool launched();

/// Local. Whether a launcher started it at all, if only as its one process.
bool has_launcher();

/// Local. Whether this process is alone or the first of those, without starting MPI. Each process
/// that a launcher starts can start MPI once, so a script's small commands should not use that up.
bool is_first_launched();

/// A duplicate of a communicator, on which no message of the caller's can be met. Collective.
class PrivateComm {
 public:
  explicit PrivateComm(MPI_Comm original) { MPI_Comm_dup(original, &raw_); }
  PrivateComm(const PrivateComm&) = delete;
  PrivateComm& operator=(const PrivateComm&) = delete;
  ~PrivateComm() { MPI_Comm_free(&raw_); }

  Comm get() const { return Comm(raw_); }

 private:
  MPI_Comm raw_ = MPI_COMM_NULL;
};

/// Starts MPI unless the caller already has, and then ends it. Silences the log on all ranks but
/// the first. A process can start MPI only once.
class Runtime {
 public:
  Runtime();
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime();

  /// For a rank that has caught an error: whether all others arrive here too within a few seconds.
  /// If not, they are waiting for this one, and only `abort` ends them.
  bool all_failed() const;
  [[noreturn]] static void abort(int exit_code);

 private:
  bool started_here_ = false;
  MPI_Comm failures_ = MPI_COMM_NULL;
};

/// Local. Notes that a library is in no state to be shut down, so the process must end by `abort`.
void mark_unsound();
bool is_unsound();

/// Local. Has `clean_up` called just before a Runtime ends MPI.
void before_finalize(void (*clean_up)());

}  // namespace blendspace::parallel
