#include <algorithm>
#include <map>
#include <numeric>

#include "core/log.hpp"
#include "core/sorted.hpp"
#include "learning/mining/holders.hpp"
#include "learning/mining/mining.hpp"
#include "model/schema.hpp"
#include "parallel/exchange.hpp"
#include "parallel/share_out.hpp"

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

/// A slot's trial is cut into units of about so many holders.
constexpr Index holders_in_unit = 250;

/// A body that is tried in some unit of work, and how it did there.
struct Tried {
  Index unit;
  Body body;
};
struct Outcomes {
  Slot slot;
  Body body;
  PathMiner::TrialSums sums;
};

struct PathRuleRows {
  std::vector<std::uint64_t> starts{0};
  std::vector<Body> bodies;
  std::vector<PathRecord> records;
};

/// Shares out the two stages of a PathMiner: the search by relation, and the trials by units of
/// holders. Every member is collective.
class SharedPathMining {
 public:
  explicit SharedPathMining(const Mining& mining)
      : mining_(mining),
        comm_(mining.base.comm),
        relations_(mining.graph.codes.stated),
        holders_(mining.base, mining.graph),
        miner_(mining.graph, predict::limits_of_learning),
        first_units_(model::slot_count(relations_)),
        by_size_(relations_) {
    // Neighbours in this order cost about the same, and go to different ranks.
    std::iota(by_size_.begin(), by_size_.end(), 0);
    std::ranges::stable_sort(by_size_, std::greater(),
                             [&](Relation relation) { return holders_.edges(forwards(relation)); });
    for (const auto direction : {forwards, backwards}) {
      for (const Relation relation : by_size_) {
        first_units_[direction(relation)] = std::ssize(slots_of_units_);
        slots_of_units_.insert(slots_of_units_.end(), units_of(direction(relation)),
                               direction(relation));
      }
    }
  }

  PathRuleRows run() { return keep_confident(try_out(search())); }

 private:
  Index units_of(Slot slot) const {
    const Index tried = std::min(holders_.holders(slot), predict::holders_tried(relations_));
    return (tried + holders_in_unit - 1) / holders_in_unit;
  }

  void share_out(const std::string& activity, Index units, const std::function<void(Index)>& work) {
    parallel::share_out(comm_, activity, units, work, [&](Index /*done*/) { mining_.pause(); });
  }

  /// The bodies of this rank's units, by unit and then ascending.
  Buffer<Tried> search() {
    std::vector<Index> unit_of(relations_);
    for (Relation unit = 0; unit < relations_; ++unit) unit_of[by_size_[unit]] = unit;
    Buffer<Triple> searched = parallel::send_to(
        comm_, holders_.sample_assertions(assertions_searched(relations_)),
        [&](Triple triple) { return parallel::rank_of_unit(comm_, unit_of[triple.relation]); });
    std::ranges::stable_sort(searched, {}, &Triple::relation);
    Buffer<Tried> tried;
    share_out("searching for paths", relations_, [&](Index unit) {
      const Relation relation = by_size_[unit];
      for (const Triple triple : with_key(searched, relation, &Triple::relation))
        miner_.search(triple);
      for (const Body& body : PathMiner::commonest(miner_.take_found())) {
        for (const Slot slot : {forwards(relation), backwards(relation)}) {
          for (Index part = 0; part < units_of(slot); ++part)
            tried.push_back({first_units_[slot] + part, body});
        }
      }
    });
    tried = parallel::send_to(
        comm_, tried, [&](const Tried& each) { return parallel::rank_of_unit(comm_, each.unit); });
    std::ranges::stable_sort(tried, {}, &Tried::unit);
    return tried;
  }

  Buffer<Outcomes> try_out(const Buffer<Tried>& tried) {
    const auto unit_of = [&](const Holders::Holder& holder) {
      return first_units_[holder.slot] +
             static_cast<Index>(mix(holder.concept_id) % units_of(holder.slot));
    };
    Buffer<Holders::Holder> holders =
        parallel::send_to(comm_, holders_.sample(predict::holders_tried(relations_)),
                          [&](const Holders::Holder& holder) {
                            return parallel::rank_of_unit(comm_, unit_of(holder));
                          });
    std::ranges::stable_sort(holders, {}, unit_of);
    Buffer<Outcomes> outcomes;
    share_out("trying paths", std::ssize(slots_of_units_), [&](Index unit) {
      std::vector<Body> bodies;
      for (const Tried& each : with_key(tried, unit, &Tried::unit)) bodies.push_back(each.body);
      try_on(with_key(holders, unit, unit_of), std::move(bodies), outcomes);
    });
    return outcomes;
  }

  /// Local, for holders of one slot. Rules that reach many concepts cost the most and are soonest
  /// known well. So in a large sample they are tried on only a part, which then stands for all.
  void try_on(std::span<const Holders::Holder> holders, std::vector<Body> bodies,
              Buffer<Outcomes>& outcomes) {
    constexpr std::size_t parts = 4;
    constexpr double most_reached_per_holder = 10;
    if (holders.empty()) return;
    const Slot slot = holders.front().slot;
    const bool may_settle =
        units_of(slot) > 1 && holders_.holders(slot) > predict::holders_tried(relations_);
    for (const bool is_first_part : {true, false}) {
      miner_.begin_trial(bodies, slot);
      double count = 0;
      for (std::size_t h = 0; h < holders.size(); ++h) {
        if ((h % parts == 0 || !may_settle) != is_first_part) continue;
        miner_.try_on(holders[h].concept_id);
        ++count;
      }
      std::vector<Body> unsettled;
      for (std::size_t b = 0; b < bodies.size(); ++b) {
        PathMiner::TrialSums sums = miner_.sums[b];
        if (is_first_part && may_settle && sums.reached > most_reached_per_holder * count) {
          const double scale = static_cast<double>(holders.size()) / count;
          sums = {scale * sums.reached, scale * sums.right, scale * sums.right_flow,
                  scale * sums.squared_flow};
        } else {
          unsettled.push_back(bodies[b]);
        }
        if (sums.reached > 0) outcomes.push_back({slot, bodies[b], sums});
      }
      if (!may_settle) return;
      bodies = std::move(unsettled);
    }
  }

  /// Each rank keeps the rules of its own stretch of the relations.
  PathRuleRows keep_confident(Buffer<Outcomes> outcomes) const {
    const auto keepers = parallel::Partition::even(comm_, relations_);
    const auto relation_in = [](const Outcomes& each) { return relation_of(each.slot); };
    outcomes = parallel::send_to(
        comm_, outcomes, [&](const Outcomes& each) { return keepers.owner(relation_in(each)); });
    std::ranges::stable_sort(outcomes, {}, relation_in);
    PathRuleRows rows;
    for (Index relation = keepers.begin(); relation < keepers.end(); ++relation) {
      std::map<Body, std::array<PathMiner::TrialSums, 2>> sums;
      for (const Outcomes& each : with_key(outcomes, relation, relation_in))
        sums[each.body][is_forwards(each.slot) ? 0 : 1] += each.sums;
      for (const auto& [body, of_sides] : sums) {
        const PathRecord record{{of_sides[0].trial(), of_sides[1].trial()}};
        if (record.best_confidence() < predict::least_path_confidence) continue;
        rows.bodies.push_back(body);
        rows.records.push_back(record);
      }
      rows.starts.push_back(rows.bodies.size());
    }
    return rows;
  }

  const Mining& mining_;
  parallel::Comm comm_;
  Relation relations_;
  Holders holders_;
  PathMiner miner_;
  /// For each slot, its first unit of trials, and for each unit its slot.
  std::vector<Index> first_units_;
  std::vector<Slot> slots_of_units_;
  std::vector<Relation> by_size_;
};

/// Local. Path rules name no concept, and a small change hardly moves their counts.
PathRuleRows kept_paths(parallel::Comm comm, const GraphChange& change) {
  const auto keepers = parallel::Partition::even(comm, change.graph().codes.stated);
  PathRuleRows rows;
  for (Index relation = keepers.begin(); relation < keepers.end(); ++relation) {
    const auto [bodies, records] =
        change.earlier_rules().paths(forwards(static_cast<Relation>(relation)));
    rows.bodies.insert(rows.bodies.end(), bodies.begin(), bodies.end());
    rows.records.insert(rows.records.end(), records.begin(), records.end());
    rows.starts.push_back(rows.bodies.size());
  }
  return rows;
}

}  // namespace

void mine_paths(parallel::ArraySink& sink, const Mining& mining) {
  const parallel::Comm comm = mining.base.comm;
  PathRuleRows rows;
  if (mining.change != nullptr) {
    comm.agree([&] { rows = kept_paths(comm, *mining.change); });
  } else {
    rows = SharedPathMining(mining).run();
    log::note("mined " + counted(comm.sum(std::ssize(rows.bodies)), "path rule"));
  }
  sink.write_offsets(model::schema::learned::path_starts, rows.starts);
  parallel::write_structs<Slot>(sink, model::schema::learned::path_bodies, rows.bodies);
  parallel::write_structs<float>(sink, model::schema::learned::path_records, rows.records);
}

}  // namespace blendspace::learning
