#include "predict/path_mining.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/hash.hpp"
#include "core/log.hpp"
#include "core/random.hpp"

namespace blendspace::predict {
namespace {

/// A body is tried if it joins this many of the searched assertions.
constexpr Index least_support = 2;

/// On demand, each stage ends after so many holders, or so many edges.
constexpr std::size_t most_holders_searched = 300;
constexpr std::size_t most_holders_tried = 500;
constexpr Index most_search_work = 250'000;
constexpr Index most_trial_work = 500'000;

}  // namespace

std::size_t PathMiner::BodyHash::operator()(const Body& body) const {
  return hash({reinterpret_cast<const char*>(body.data()), sizeof body});
}

void PathMiner::search(Triple assertion) {
  const bool from_start = graph_.quicker_side(assertion) == model::Side::end;
  const Concept from = from_start ? assertion.start : assertion.end;
  const Concept to = from_start ? assertion.end : assertion.start;
  const Body itself = body_of({forwards(assertion.relation)});
  ++searched_;
  around_.centre_on(to);
  work_ += graph_.is_hub(to) ? 0 : graph_.degree(to);
  work_ += for_each_path(graph_, limits_, from, to, around_, [&](const Path& path) {
    const Body body = from_start ? path.body : reversed(path.body);
    if (body == itself) return;
    Count& count = counts_[body];
    if (std::exchange(count.last_counted, searched_) != searched_) ++count.assertions;
  });
}

std::vector<PathMiner::Found> PathMiner::take_found() {
  std::vector<Found> found;
  for (const auto& [body, count] : std::exchange(counts_, {}))
    found.push_back({body, count.assertions});
  return found;
}

std::vector<Body> PathMiner::commonest(std::vector<Found> found) {
  std::ranges::sort(found, {}, &Found::body);
  std::vector<Found> merged;
  for (const Found& each : found) {
    if (merged.empty() || merged.back().body != each.body) merged.push_back({each.body, 0});
    merged.back().assertions += each.assertions;
  }
  std::erase_if(merged, [](const Found& each) { return each.assertions < least_support; });
  // There are far more long bodies than short ones, so more of them are common by chance.
  std::ranges::stable_sort(merged, std::greater(), [](const Found& each) {
    return std::ldexp(each.assertions, -static_cast<int>(length_of(each.body)));
  });
  merged.resize(std::min(merged.size(), most_rules_per_relation));
  std::vector<Body> bodies(merged.size());
  std::ranges::transform(merged, bodies.begin(), &Found::body);
  std::ranges::sort(bodies);
  return bodies;
}

void PathMiner::begin_trial(std::span<const Body> bodies, Slot slot) {
  tree_ = RuleTree(bodies, slot);
  sums.assign(bodies.size(), {});
  slot_ = slot;
}

void PathMiner::try_on(Concept holder) {
  const graph::Run answers = graph_.run(holder, slot_);
  const bool is_hub = graph_.is_hub(holder);
  if (!is_hub) {
    work_ += std::ssize(answers.ends);
    for (const Concept answer : answers.ends) answers_.add(answer);
  }
  for (const Arrival& arrival : walker_.walk(tree_, holder)) {
    TrialSums& of_rule = sums[arrival.rule];
    of_rule.reached += 1;
    of_rule.squared_flow += arrival.flow * arrival.flow;
    if (is_hub ? !answers.has(arrival.end) : answers_.find(arrival.end) == graph::Places::none)
      continue;
    of_rule.right += 1;
    of_rule.right_flow += arrival.flow;
  }
  answers_.clear();
}

PathRecord::Trial PathMiner::TrialSums::trial() const {
  const double slope =
      right == 0 ? 0 : right_flow / (squared_flow * (1 + assumed_failures / reached));
  return {static_cast<float>(reached), static_cast<float>(right), static_cast<float>(slope)};
}

MinedPaths mine_on_demand(const graph::Graph& graph, Slot slot,
                          std::span<const model::Feature> holders) {
  PathMiner miner(graph, limits_on_demand);
  // Calls `visit` with holders in a scattered order, and counts them.

  const auto sample = [&](std::size_t most_holders, Index most_work, const auto& visit) {
    const Index before = miner.work();
    std::size_t i = 0;
    for (; i < std::min(most_holders, holders.size()) && miner.work() - before < most_work; ++i) {
      check_in();
      visit(static_cast<Concept>(holders[scattered(i, holders.size())].named), i);
    }
    return static_cast<Index>(i);
  };
  const std::size_t per_holder = most_holders_searched / std::max<std::size_t>(1, holders.size());
  sample(most_holders_searched, most_search_work, [&](Concept holder, std::size_t number) {
    // Where holders are few, each gives several assertions.
    const std::span<const Concept> ends = graph.run(holder, slot).ends;
    const std::size_t count = std::min(ends.size(), per_holder + 1);
    for (std::size_t e = 0; e < count; ++e)
      miner.search(triple_of(holder, slot, ends[(number + e * ends.size() / count) % ends.size()]));
  });
  std::vector<Body> bodies = PathMiner::commonest(miner.take_found());
  // A path through a denial mostly shows that two concepts are alike. Only a ranker can weigh that.
  std::erase_if(bodies, [&](const Body& body) {
    return std::ranges::any_of(body, [&](Slot step) {
      return step != no_slot && graph.codes.is_denial(relation_of(step));
    });
  });
  miner.begin_trial(bodies, slot);
  MinedPaths mined;
  mined.holders_tried =
      sample(most_holders_tried, most_trial_work,
             [&](Concept holder, std::size_t /*number*/) { miner.try_on(holder); });
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    PathRecord record{};
    record.from[is_forwards(slot) ? 0 : 1] = miner.sums[i].trial();
    if (miner.sums[i].right < least_support || record.best_confidence() < least_path_confidence)
      continue;
    mined.bodies.push_back(bodies[i]);
    mined.records.push_back(record);
  }
  return mined;
}

}  // namespace blendspace::predict
