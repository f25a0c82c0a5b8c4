#pragma once

#include <memory>
#include <vector>

#include "parallel/comm.hpp"

namespace blendspace::parallel {

class SharedWindow;

/// Which of a communicator's ranks share a *node*: a machine, and so its memory and its cable.
/// BLENDSPACE_RANKS_PER_NODE cuts each machine into nodes of at most so many ranks.
class Nodes {
 public:
  /// Collective the first time. The result lasts as long as the communicator.
  static Nodes& of(Comm comm);

  explicit Nodes(Comm comm);
  Nodes(const Nodes&) = delete;
  Nodes& operator=(const Nodes&) = delete;
  ~Nodes();

  /// Nodes are numbered in the order of their first ranks.
  int count() const { return static_cast<int>(ranks_.size()); }
  int node_of(int rank) const { return node_of_[rank]; }
  /// Ascending.
  const std::vector<int>& ranks_of(int node) const { return ranks_[node]; }
  /// A rank's position among those of its node, and so its rank in `here`.
  int place_of(int rank) const { return place_of_[rank]; }

  /// The ranks of this rank's node.
  Comm here() const { return Comm(here_); }
  bool is_here(int rank) const { return node_of(rank) == mine_; }
  /// The rank of this node that exchanges rows with a rank of another on behalf of all.
  int aggregator_for(int far_rank) const {
    return ranks_[mine_][(place_of(far_rank) + node_of(far_rank)) % ranks_[mine_].size()];
  }

  /// Collective on `here` the first time. Null for a lone rank, or if memory cannot be shared.
  SharedWindow* window();

 private:
  MPI_Comm here_ = MPI_COMM_NULL;
  int mine_ = 0;
  std::vector<int> node_of_;
  std::vector<int> place_of_;
  std::vector<std::vector<int>> ranks_;
  bool has_tried_window_ = false;
  std::unique_ptr<SharedWindow> window_;
};

/// Collective. How many of the ranks are on this rank's machine, however it is cut into nodes.
int ranks_on_this_machine(Comm comm);

}  // namespace blendspace::parallel
