#include "learning/mining/holders.hpp"

namespace blendspace::learning {
namespace {

bool is_drawn(std::uint64_t code, Index wanted, Index all) {
  return Random(code).uniform() * static_cast<double>(all) < static_cast<double>(wanted);
}

}  // namespace

HolderLists::HolderLists(const Base& base, const graph::Graph& graph)
    : base_(base),
      graph_(graph),
      own_(model::slot_count(graph.codes.all())),
      holders_(own_.size(), 0),
      edges_(own_.size(), 0) {
  for (Index owned = base.owners.begin(); owned < base.owners.end(); ++owned) {
    graph.for_each_run(owned, [&](const graph::Run& run) {
      own_[run.slot].push_back(static_cast<Concept>(owned));
      holders_[run.slot] += 1;
      edges_[run.slot] += std::ssize(run.ends);
    });
  }
  base.comm.reduce_in_place(holders_);
  base.comm.reduce_in_place(edges_);
}

std::vector<Concept> HolderLists::sample(Slot slot, Index wanted) const {
  std::vector<Concept> drawn;
  for (const Concept holder : own_[slot]) {
    if (is_drawn(hash_of(base_.seed(), {holder, slot, no_concept}), wanted, holders_[slot]))
      drawn.push_back(holder);
  }
  return base_.comm.all_gather(drawn);
}

std::vector<Triple> HolderLists::sample_assertions(Relation relation, Index wanted) const {
  const Slot slot = forwards(relation);
  std::vector<Triple> drawn;
  for (const Concept start : own_[slot]) {
    for (const Concept end : graph_.run(start, slot).ends) {
      if (is_drawn(hash_of(base_.seed(), {start, relation, end}), wanted, edges_[slot]))
        drawn.push_back({start, relation, end});
    }
  }
  return base_.comm.all_gather(drawn);
}

}  // namespace blendspace::learning
