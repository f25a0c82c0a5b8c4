#pragma once

#include "parallel/comm.hpp"

namespace blendspace::parallel {

/// A duplicate of a communicator, on which no message of the caller's can be met. Collective.
class PrivateComm {
 public:
  explicit PrivateComm(MPI_Comm original) { MPI_Comm_dup(original, &raw_); }
  /// Of the ranks that give the same `group`, in the order of their `key`.
  PrivateComm(Comm original, int group, int key) {
    MPI_Comm_split(original.get(), group, key, &raw_);
  }
  PrivateComm(const PrivateComm&) = delete;
  PrivateComm& operator=(const PrivateComm&) = delete;
  ~PrivateComm() { MPI_Comm_free(&raw_); }

  Comm get() const { return Comm(raw_); }

 private:
  MPI_Comm raw_ = MPI_COMM_NULL;
};

/// Starts MPI unless the caller already has, and then ends it. A process can start MPI only once.
class Runtime {
 public:
  explicit Runtime(int thread_level = MPI_THREAD_FUNNELED);
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime();

 private:
  bool started_here_ = false;
};

/// Starts MPI unless it runs, for any one thread at a time, and then ends it when the process does.
/// @throws UsageError if this thread may not call the MPI that runs.
void run_until_exit();

/// Some ranks at one job, of which only the first logs meanwhile. Collective.
class RankGroup {
 public:
  /// @throws UsageError if a launcher started processes that MPI has not joined.
  explicit RankGroup(MPI_Comm original);
  RankGroup(const RankGroup&) = delete;
  RankGroup& operator=(const RankGroup&) = delete;
  ~RankGroup();

  Comm comm() const { return work_.get(); }
  /// For a rank that has caught an error: whether all others arrive here too within a few seconds.
  /// If not, they are waiting for this one, and only `abort` ends them.
  bool all_failed() const;
  [[noreturn]] void abort(int exit_code) const;

 private:
  PrivateComm work_;
  PrivateComm failures_;
  bool was_silent_;
};

/// Local. Notes that a library is in no state to be shut down, so the process must end by
/// `RankGroup::abort`.
void mark_unsound();
bool is_unsound();

/// Local. Has `clean_up` called just before a Runtime ends MPI.
void before_finalize(void (*clean_up)());

/// Whether this MPI and the launcher understand each other. If not, each process would work alone,
/// on its own share of the data, or MPI would abort. These three are Local.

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
