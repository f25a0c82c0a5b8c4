#include <tsl/robin_map.h>

#include <algorithm>

#include "core/hash.hpp"
#include "core/log.hpp"
#include "learning/mining/holders.hpp"
#include "learning/mining/mining.hpp"
#include "model/schema.hpp"
#include "predict/paths.hpp"

namespace blendspace::learning {
namespace {

using learned::Body;
using learned::PathRecord;

/// About how many of a relation's assertions are searched for paths.
Index assertions_searched(Relation relations) {
  constexpr Index for_all_relations = 30'000;
  return std::clamp<Index>(for_all_relations / relations, 200, 1500);
}

/// A body is tried if it joins this many sampled assertions, and kept if it is this confident.
constexpr Index least_support = 2;
constexpr float least_confidence = 0.005F;

struct Found {
  Body body;
  std::uint32_t assertions;
};

struct BodyHash {
  std::size_t operator()(const Body& body) const {
    return hash({reinterpret_cast<const char*>(body.data()), sizeof body});
  }
};

class PathMiner {
 public:
  PathMiner(const Base& base, const learned::Graph& graph)
      : comm_(base.comm), graph_(graph), holders_(base, graph), walker_(graph), around_(graph) {}

  /// Appends the relation's rules, ascending by body.
  void mine(Relation relation, std::vector<Body>& bodies, std::vector<PathRecord>& records) {
    const std::vector<Body> candidates = commonest(comm_.all_gather(search(relation)));
    const auto from_starts = try_on(learned::forwards(relation), candidates);
    const auto from_ends = try_on(learned::backwards(relation), candidates);
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      const PathRecord record{{from_starts[i], from_ends[i]}};
      if (record.best_confidence() < least_confidence) continue;
      bodies.push_back(candidates[i]);
      records.push_back(record);
    }
  }

 private:
  /// The bodies of the paths that join this rank's share of a sample of the relation's assertions.
  std::vector<Found> search(Relation relation) {
    struct Count {
      std::uint32_t assertions = 0;
      std::size_t last_counted = ~std::size_t{0};
    };
    tsl::robin_map<Body, Count, BodyHash> counts;
    const std::vector<Triple> sample =
        holders_.sample_assertions(relation, assertions_searched(graph_.codes.stated));
    for (std::size_t i = comm_.rank(); i < sample.size(); i += comm_.size()) {
      const bool from_start = graph_.degree(sample[i].start) <= graph_.degree(sample[i].end);
      const auto [from, to] = from_start ? std::pair(sample[i].start, sample[i].end)
                                         : std::pair(sample[i].end, sample[i].start);
      around_.centre_on(to);
      for_each_path(graph_, from, to, around_, [&](const learned::Path& path) {
        Count& count = counts[from_start ? path.body : learned::reversed(path.body)];
        if (std::exchange(count.last_counted, i) != i) ++count.assertions;
      });
    }
    std::vector<Found> found;
    for (const auto& [body, count] : counts) {
      const bool is_itself =
          learned::length_of(body) == 1 && body[0] == learned::forwards(relation);
      if (!is_itself) found.push_back({body, count.assertions});
    }
    return found;
  }

  static std::vector<Body> commonest(std::vector<Found> found) {
    std::ranges::sort(found, {}, &Found::body);
    std::vector<Found> merged;
    for (const Found& each : found) {
      if (merged.empty() || merged.back().body != each.body) merged.push_back({each.body, 0});
      merged.back().assertions += each.assertions;
    }
    std::erase_if(merged, [](const Found& each) { return each.assertions < least_support; });
    // There are far more long bodies than short ones, so more of them are common by chance.
    std::ranges::stable_sort(merged, std::greater(), [](const Found& each) {
      return std::ldexp(each.assertions, -static_cast<int>(learned::length_of(each.body)));
    });
    merged.resize(std::min(merged.size(), learned::most_rules_per_relation));
    std::vector<Body> bodies(merged.size());
    std::ranges::transform(merged, bodies.begin(), &Found::body);
    std::ranges::sort(bodies);
    return bodies;
  }

  std::vector<PathRecord::Trial> try_on(Step step, const std::vector<Body>& bodies) {
    enum Sum { reached, right, right_flow, squared_flow, sum_count };
    std::vector<double> sums(bodies.size() * sum_count, 0.0);
    walker_.take_rules(bodies, step);
    const std::vector<Concept> sample =
        holders_.sample(step, learned::holders_tried(graph_.codes.stated));
    for (std::size_t i = comm_.rank(); i < sample.size(); i += comm_.size()) {
      for (const Concept answer : graph_.run(sample[i], step).ends) answers_.add(answer);
      for (const learned::Arrival& arrival : walker_.walk(sample[i])) {
        double* of_rule = &sums[std::size_t{arrival.rule} * sum_count];
        of_rule[reached] += 1;
        of_rule[squared_flow] += arrival.flow * arrival.flow;
        if (answers_.find(arrival.end) == learned::Places::none) continue;
        of_rule[right] += 1;
        of_rule[right_flow] += arrival.flow;
      }
      answers_.clear();
    }
    comm_.reduce_in_place(sums);
    std::vector<PathRecord::Trial> trials;
    for (std::size_t first = 0; first < sums.size(); first += sum_count) {
      const double* of_rule = &sums[first];
      const double slope = of_rule[right] == 0
                               ? 0
                               : of_rule[right_flow] / (of_rule[squared_flow] *
                                                        (1 + learned::doubt / of_rule[reached]));
      trials.push_back({static_cast<float>(of_rule[reached]), static_cast<float>(of_rule[right]),
                        static_cast<float>(slope)});
    }
    return trials;
  }

  parallel::Comm comm_;
  const learned::Graph& graph_;
  Holders holders_;
  learned::Walker walker_;
  learned::Neighbours around_;
  learned::Places answers_{graph_.concepts()};
};

}  // namespace

void mine_paths(parallel::ArraySink& sink, const Base& base, const learned::Graph& graph,
                const Pause& pause) {
  PathMiner miner(base, graph);
  Progress progress("mining paths");
  // Each rank keeps the rules of its own stretch of the relations.
  const auto keepers = parallel::Partition::even(base.comm, graph.codes.stated);
  std::vector<std::uint64_t> starts{0};
  std::vector<Body> bodies;
  std::vector<PathRecord> records;
  for (Relation relation = 0; relation < graph.codes.stated; ++relation) {
    miner.mine(relation, bodies, records);
    if (keepers.owns(relation)) starts.push_back(bodies.size());
    bodies.resize(starts.back());
    records.resize(starts.back());
    progress.update(relation + 1, graph.codes.stated);
    pause();
  }
  sink.write_offsets(model::schema::learned::path_starts, starts);
  write_structs<Step>(sink, model::schema::learned::path_bodies, bodies);
  write_structs<float>(sink, model::schema::learned::path_records, records);
  log::note("mined " + counted(base.comm.sum(std::ssize(bodies)), "path rule"));
}

}  // namespace blendspace::learning
