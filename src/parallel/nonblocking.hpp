#pragma once

#include <optional>

#include "parallel/runtime.hpp"

/// Signals between ranks that are at long work apart.
namespace blendspace::parallel {

/// Collective. As `Comm::agree`, for long work: once a rank has failed, the function that `step`
/// is given returns true on all others, so that they can stop early.
void agree_promptly(Comm comm,
                    const std::function<void(const std::function<bool()>& another_failed)>& step);

/// A nonblocking maximum, to which ranks contribute at their own pace. Every rank must take part in
/// every one, and see its result before it starts the next.
class PendingMaximum {
 public:
  /// Collective.
  explicit PendingMaximum(Comm comm) : comm_(comm.get()) {}

  bool is_pending() const { return request_ != MPI_REQUEST_NULL; }

  /// Local.
  void start(int mine) {
    highest_ = mine;
    MPI_Iallreduce(MPI_IN_PLACE, &highest_, 1, MPI_INT, MPI_MAX, comm_.get().get(), &request_);
  }

  /// Local. Empty until all ranks have started.
  std::optional<int> result() {
    int is_complete = 0;
    MPI_Test(&request_, &is_complete, MPI_STATUS_IGNORE);
    return is_complete != 0 ? std::optional(highest_) : std::nullopt;
  }

 private:
  PrivateComm comm_;
  MPI_Request request_ = MPI_REQUEST_NULL;
  int highest_ = 0;
};

}  // namespace blendspace::parallel
