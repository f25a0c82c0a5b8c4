#include "learning/mining/holders.hpp"

namespace blendspace::learning {
namespace {

bool is_drawn(std::uint64_t code, Index wanted, Index all) {
  return Random(code).uniform() * static_cast<double>(all) < static_cast<double>(wanted);
}

}  // namespace

Holders::Holders(const Base& base, const graph::Graph& graph)
    : base_(base),
      graph_(graph),
      holders_(model::slot_count(graph.codes.all()), 0),
      edges_(holders_.size(), 0) {
  base.comm.agree([&] {
    for (Index owned = base.owners.begin(); owned < base.owners.end(); ++owned) {
      graph.for_each_run(owned, [&](const graph::Run& run) {
        holders_[run.slot] += 1;
        edges_[run.slot] += std::ssize(run.ends);
      });
    }
  });
  base.comm.reduce_in_place(holders_);
  base.comm.reduce_in_place(edges_);
}

std::vector<Holders::Holder> Holders::sample(Index wanted) const {
  std::vector<Holder> drawn;
  for_each_own([&](const Holder& holder) {
    if (is_drawn(hash_of(base_.seed(), {holder.concept_id, holder.slot, no_concept}), wanted,
                 holders_[holder.slot]))
      drawn.push_back(holder);
  });
  return drawn;
}

std::vector<Triple> Holders::sample_assertions(Index wanted) const {
  std::vector<Triple> drawn;
  for (Index start = base_.owners.begin(); start < base_.owners.end(); ++start) {
    graph_.for_each_stated_run(start, [&](const graph::Run& run) {
      if (!is_forwards(run.slot)) return;
      for (const Concept end : run.ends) {
        const Triple triple = triple_of(static_cast<Concept>(start), run.slot, end);
        if (is_drawn(hash_of(base_.seed(), triple), wanted, edges_[run.slot]))
          drawn.push_back(triple);
      }
    });
  }
  return drawn;
}

}  // namespace blendspace::learning
