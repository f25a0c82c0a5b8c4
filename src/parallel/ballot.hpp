#pragma once

#include <optional>

#include "parallel/runtime.hpp"

namespace blendspace::parallel {

/// Votes that ranks cast at their own pace, while they work apart. The highest wins. Every rank
/// must take part in every vote, and hear its result before casting the next.
class Ballot {
 public:
  /// Collective.
  explicit Ballot(Comm comm) : comm_(comm.get()) {}

  bool is_open() const { return is_open_; }

  /// Local.
  void cast(int vote) {
    highest_ = vote;
    is_open_ = true;
    MPI_Iallreduce(MPI_IN_PLACE, &highest_, 1, MPI_INT, MPI_MAX, comm_.get().get(), &request_);
  }

  /// Local. Closes the vote, if all have cast theirs.
  std::optional<int> result() {
    int is_complete = 0;
    MPI_Test(&request_, &is_complete, MPI_STATUS_IGNORE);
    is_open_ = is_complete == 0;
    return is_open_ ? std::nullopt : std::optional(highest_);
  }

 private:
  PrivateComm comm_;
  MPI_Request request_ = MPI_REQUEST_NULL;
  int highest_ = 0;
  bool is_open_ = false;
};

}  // namespace blendspace::parallel
