#include "parallel/nodes.hpp"

#include <cstdlib>
#include <limits>
#include <utility>

#include "core/error.hpp"
#include "core/strings.hpp"
#include "parallel/shared_window.hpp"

namespace blendspace::parallel {
namespace {

MPI_Comm machine_of(Comm comm) {
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(comm.get(), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  return machine;
}

Index most_ranks_per_node(Comm comm) {
  Index most = std::numeric_limits<int>::max();
  if (const char* text = std::getenv("BLENDSPACE_RANKS_PER_NODE"); text != nullptr && *text != '\0')
    most = parse_integer(text).value_or(0);
  // A launcher may pass the variable to some ranks alone.
  most = comm.min(most);
  if (most < 1)
    fail<UsageError>("BLENDSPACE_RANKS_PER_NODE must be a count of 1 or more; unset it");
  return most;
}

int free_nodes(MPI_Comm /*comm*/, int /*key*/, void* nodes, void* /*extra*/) {
  delete static_cast<Nodes*>(nodes);
  return MPI_SUCCESS;
}

}  // namespace

Nodes& Nodes::of(Comm comm) {
  static const int key = [] {
    int made = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, free_nodes, &made, nullptr);
    return made;
  }();
  Nodes* nodes = nullptr;
  int found = 0;
  MPI_Comm_get_attr(comm.get(), key, static_cast<void*>(&nodes), &found);
  if (found == 0) {
    nodes = new Nodes(comm);
    MPI_Comm_set_attr(comm.get(), key, nodes);
  }
  return *nodes;
}

Nodes::Nodes(Comm comm) {
  const Index most = most_ranks_per_node(comm);
  MPI_Comm machine = machine_of(comm);
  MPI_Comm_split(machine, static_cast<int>(Comm(machine).rank() / most), 0, &here_);
  MPI_Comm_free(&machine);

  const std::vector<int> first_ranks = comm.all_gather(std::vector{here().min(comm.rank())});
  for (int rank = 0; rank < comm.size(); ++rank) {
    if (first_ranks[rank] == rank) ranks_.emplace_back();
    const int node = first_ranks[rank] == rank ? count() - 1 : node_of_[first_ranks[rank]];
    node_of_.push_back(node);
    place_of_.push_back(static_cast<int>(ranks_[node].size()));
    ranks_[node].push_back(rank);
  }
  mine_ = node_of(comm.rank());
}

Nodes::~Nodes() {
  // Some MPIs drop the world's attributes when they have all but ended.
  int ended = 0;
  MPI_Finalized(&ended);
  if (ended == 0) MPI_Comm_free(&here_);
}

SharedWindow* Nodes::window() {
  if (!std::exchange(has_tried_window_, true) && here().size() > 1)
    window_ = SharedWindow::open(here());
  return window_.get();
}

int ranks_on_this_machine(Comm comm) {
  MPI_Comm machine = machine_of(comm);
  const int count = Comm(machine).size();
  MPI_Comm_free(&machine);
  return count;
}

}  // namespace blendspace::parallel
