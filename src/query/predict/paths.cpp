#include "query/predict/paths.hpp"

#include <boost/sort/pdqsort/pdqsort.hpp>

#include <algorithm>
#include <map>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "core/sorted.hpp"

namespace blendspace::query {
namespace {

using model::Slot;

/// A step with more ends than this says too little about any of them.
constexpr std::size_t widest_step = 300;

/// These bound the work for one slot, however large the graph.
constexpr std::size_t most_samples = 600;
constexpr std::size_t most_paths = 1'000'000;
constexpr std::size_t most_paths_by_one_step = 10'000;

/// Failures that every rule is assumed to have, so that a rare one is not trusted.
constexpr double doubt = 10;
constexpr double least_confidence = 0.01;

/// Calls `visit` with each run of edges that have one slot, unless it is too wide.
template <class Visit>
void for_each_step(std::span<const Edge> edges, Visit visit) {
  while (!edges.empty()) {
    const std::size_t count =
        std::ranges::upper_bound(edges, edges.front().slot, {}, &Edge::slot) - edges.begin();
    if (count <= widest_step) visit(edges.first(count));
    edges = edges.subspan(count);
  }
}

/// A path's second slot, or 0 if it has one step, above its end.
using Ending = std::uint64_t;
constexpr int item_bits = 40;

/// Where the paths that begin with this step lead, ascending and without repeats.
void find_endings(const Graph& graph, Item named, Slot slot, std::span<const Edge> step,
                  std::vector<Ending>& endings) {
  endings.clear();
  for (const Edge& first : step) {
    if (first.weight <= 0 || first.other == named || endings.size() > most_paths_by_one_step)
      continue;
    if (first.slot != slot) endings.push_back(first.other);
    for_each_step(graph.edges(first.other), [&](std::span<const Edge> next) {
      for (const Edge& second : next) {
        if (second.weight > 0 && second.other != named && second.other != first.other)
          endings.push_back(Ending{second.slot} << item_bits | second.other);
      }
    });
  }
  if (step.size() > 1) boost::sort::pdqsort_branchless(endings.begin(), endings.end());
  erase_repeats(endings);
}

}  // namespace

std::vector<Paths::Rule> Paths::find_rules(Slot slot) const {
  struct Tally {
    double reached = 0;
    double right = 0;
  };
  std::map<std::pair<Slot, Slot>, Tally> tallies;
  const std::span<const Feature> features = graph_.features(slot);
  std::vector<Ending> endings;
  // A stride that is prime visits the features in a scattered order, each once.
  constexpr std::size_t stride = 1'000'003;
  for (std::size_t i = 0, paths = 0;
       i < std::min(most_samples, features.size()) && paths < most_paths; ++i) {
    const Item named = features[i * stride % features.size()].named;
    const std::span<const Edge> known = graph_.edges(named, slot);
    const std::size_t before = paths;
    for_each_step(graph_.edges(named), [&](std::span<const Edge> step) {
      if (paths - before > 3 * most_paths_by_one_step) return;
      find_endings(graph_, named, slot, step, endings);
      Tally* tally = nullptr;
      for (std::size_t p = 0; p < endings.size(); ++p) {
        if (p == 0 || endings[p] >> item_bits != endings[p - 1] >> item_bits)
          tally = &tallies[{step[0].slot, endings[p] >> item_bits}];
        const auto end = static_cast<Item>(endings[p] & ((Ending{1} << item_bits) - 1));
        const auto found = std::ranges::lower_bound(known, end, {}, &Edge::other);
        tally->reached += 1;
        tally->right += found != known.end() && found->other == end && found->weight > 0 ? 1 : 0;
      }
      paths += endings.size();
    });
  }
  std::vector<Rule> trusted;
  for (const auto& [steps, tally] : tallies) {
    const double confidence = tally.right / (tally.reached + doubt);
    if (tally.right >= 2 && confidence >= least_confidence)
      trusted.push_back({steps.first, steps.second, static_cast<float>(confidence)});
  }
  return trusted;
}

ItemMap<Paths::Evidence> Paths::follow(Item named, Slot slot) const {
  // Paths to one concept are far from independent, so each that is not the best counts for little.
  constexpr float further = 0.2F;
  ItemMap<Evidence> found;
  const auto reach = [&](const Edge& last, const Rule& rule, Item via) {
    if (last.weight <= 0 || last.other == named || last.other == via) return;
    Evidence& evidence = found[last.other];
    evidence.strength += (1 - evidence.strength) * further * rule.confidence;
    if (rule.confidence > evidence.confidence)
      evidence = {evidence.strength, rule.confidence, rule.first, rule.second, via};
  };
  const std::vector<Rule>& all = rules_.at(slot).get([&] { return find_rules(slot); });
  for_each_step(graph_.edges(named), [&](std::span<const Edge> step) {
    const std::span<const Rule> fitting(
        std::ranges::lower_bound(all, step[0].slot, {}, &Rule::first),
        std::ranges::upper_bound(all, step[0].slot, {}, &Rule::first));
    for (const Edge& first : step) {
      if (fitting.empty() || first.weight <= 0 || first.other == named) continue;
      if (fitting.front().second == 0) reach(first, fitting.front(), no_item);
      for_each_step(graph_.edges(first.other), [&](std::span<const Edge> next) {
        const auto rule = std::ranges::lower_bound(fitting, next[0].slot, {}, &Rule::second);
        if (rule == fitting.end() || rule->second != next[0].slot) return;
        for (const Edge& second : next) reach(second, *rule, first.other);
      });
    }
  });
  for (auto at = found.begin(); at != found.end(); ++at) {
    Evidence& evidence = at.value();
    evidence.strength = 1 - (1 - evidence.confidence) * (1 - evidence.strength) /
                                (1 - further * evidence.confidence);
  }
  return found;
}

}  // namespace blendspace::query
