#include <algorithm>

#include "core/log.hpp"
#include "learning/mining/holders.hpp"
#include "learning/mining/mining.hpp"
#include "model/schema.hpp"

namespace blendspace::learning {
namespace {

using predict::Body;
using predict::PathMiner;
using predict::PathRecord;

/// About how many of a relation's assertions are searched for paths.
Index assertions_searched(Relation relations) {
  constexpr Index for_all_relations = 30'000;
  return std::clamp<Index>(for_all_relations / relations, 200, 1500);
}

/// Appends the relation's rules, ascending by body. The ranks take the samples in turns.
void mine_relation(const Base& base, const HolderLists& holders, PathMiner& miner,
                   Relation relation, std::vector<Body>& bodies, std::vector<PathRecord>& records) {
  const parallel::Comm comm = base.comm;
  const std::vector<Triple> searched =
      holders.sample_assertions(relation, assertions_searched(base.codes().stated));
  for (std::size_t i = comm.rank(); i < searched.size(); i += comm.size())
    miner.search(searched[i]);
  const std::vector<Body> candidates = PathMiner::commonest(comm.all_gather(miner.take_found()));

  std::vector<PathRecord> trials(candidates.size());
  for (const Slot slot : {forwards(relation), backwards(relation)}) {
    miner.begin_trial(candidates, slot);
    const std::vector<Concept> tried =
        holders.sample(slot, predict::holders_tried(base.codes().stated));
    for (std::size_t i = comm.rank(); i < tried.size(); i += comm.size()) miner.try_on(tried[i]);
    parallel::add_over_ranks(comm, miner.sums);
    for (std::size_t i = 0; i < candidates.size(); ++i)
      trials[i].from[is_forwards(slot) ? 0 : 1] = miner.sums[i].trial();
  }
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    if (trials[i].best_confidence() < predict::least_path_confidence) continue;
    bodies.push_back(candidates[i]);
    records.push_back(trials[i]);
  }
}

}  // namespace

void mine_paths(parallel::ArraySink& sink, const Base& base, const graph::Graph& graph,
                const Pause& pause) {
  const HolderLists holders(base, graph);
  PathMiner miner(graph, predict::limits_of_learning);
  Progress progress("mining paths");
  // Each rank keeps the rules of its own stretch of the relations.
  const auto keepers = parallel::Partition::even(base.comm, graph.codes.stated);
  std::vector<std::uint64_t> starts{0};
  std::vector<Body> bodies;
  std::vector<PathRecord> records;
  for (Relation relation = 0; relation < graph.codes.stated; ++relation) {
    mine_relation(base, holders, miner, relation, bodies, records);
    if (keepers.owns(relation)) starts.push_back(bodies.size());
    bodies.resize(starts.back());
    records.resize(starts.back());
    progress.update(relation + 1, graph.codes.stated);
    pause();
  }
  sink.write_offsets(model::schema::learned::path_starts, starts);
  parallel::write_structs<Slot>(sink, model::schema::learned::path_bodies, bodies);
  parallel::write_structs<float>(sink, model::schema::learned::path_records, records);
  log::note("mined " + counted(base.comm.sum(std::ssize(bodies)), "path rule"));
}

}  // namespace blendspace::learning
