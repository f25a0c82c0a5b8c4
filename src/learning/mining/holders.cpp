#include "learning/mining/holders.hpp"

namespace blendspace::learning {
namespace {

bool is_drawn(std::uint64_t code, Index wanted, Index all) {
  return Random(code).uniform() * static_cast<double>(all) < static_cast<double>(wanted);
}

}  // namespace

Holders::Holders(const Base& base, const learned::Graph& graph)
    : base_(base),
      graph_(graph),
      own_(learned::forwards(graph.codes.all())),
      holders_(own_.size(), 0),
      edges_(own_.size(), 0) {
  for (Index owned = base.owners.begin(); owned < base.owners.end(); ++owned) {
    graph.for_each_run(owned, [&](const learned::Run& run) {
      own_[run.step].push_back(static_cast<Concept>(owned));
      holders_[run.step] += 1;
      edges_[run.step] += std::ssize(run.ends);
    });
  }
  base.comm.reduce_in_place(holders_);
  base.comm.reduce_in_place(edges_);
}

std::vector<Concept> Holders::sample(Step step, Index wanted) const {
  std::vector<Concept> drawn;
  for (const Concept holder : own_[step]) {
    if (is_drawn(hash_of(base_.seed(), {holder, step, learned::no_concept}), wanted,
                 holders_[step]))
      drawn.push_back(holder);
  }
  return base_.comm.all_gather(drawn);
}

std::vector<Triple> Holders::sample_assertions(Relation relation, Index wanted) const {
  const Step step = learned::forwards(relation);
  std::vector<Triple> drawn;
  for (const Concept start : own_[step]) {
    for (const Concept end : graph_.run(start, step).ends) {
      if (is_drawn(hash_of(base_.seed(), {start, relation, end}), wanted, edges_[step]))
        drawn.push_back({start, relation, end});
    }
  }
  return base_.comm.all_gather(drawn);
}

}  // namespace blendspace::learning
