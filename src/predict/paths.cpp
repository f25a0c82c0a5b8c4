#include "predict/paths.hpp"

#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

namespace blendspace::predict {

namespace {

/// A concept in the middle of a path has two edges at least.
constexpr float least_middle_degree = 2;
/// Going on from a concept waits for memory, and takes as long as looking at so many edges.
constexpr Index work_of_visit = 12;

float degree_of(const graph::Graph& graph, Concept concept_id) {
  return static_cast<float>(graph.degree(concept_id));
}

bool is_among(std::span<const Concept> visited, Concept concept_id) {
  return std::ranges::count(visited, concept_id) > 0;
}

struct PathSearch {
  /// `path` has `length` steps so far.
  void extend(std::size_t length) {
    const Concept here = path.visited[length];
    around_to.for_each_slot(here, [&](Slot from_there) {
      path.body[length] = mirror(from_there);
      visit(path);
    });
    if (length + 1 < longest_path) {
      work += work_of_visit;
      const float branching = path.branching;
      graph.for_each_run(here, [&](const graph::Run& run) {
        path.body[length] = run.slot;
        for (const Concept next : run.ends) {
          if (++work > limits.most_work) return;
          const float degree = degree_of(graph, next);
          path.branching = branching * degree;
          if (degree < least_middle_degree ||
              !limits.allow(length + 2, path.branching, end_degree) || next == to ||
              is_among(std::span(path.visited).first(length + 1), next))
            continue;
          path.visited[length + 1] = next;
          go_on(length + 1);
        }
      });
      path.branching = branching;
    }
    path.body[length] = no_slot;
  }

  void go_on(std::size_t length) {
    if (limits.allow(length + 2, path.branching * least_middle_degree, end_degree))
      return extend(length);
    around_to.for_each_slot(path.visited[length], [&](Slot from_there) {
      path.body[length] = mirror(from_there);
      visit(path);
    });
    path.body[length] = no_slot;
  }

  const graph::Graph& graph;
  PathLimits limits;
  Concept to;
  float end_degree;
  const graph::Neighbours& around_to;
  const std::function<void(const Path&)>& visit;
  Path path;
  Index work = 0;
};

}  // namespace

Body reversed(const Body& body) {
  Body other = body;
  const std::size_t length = length_of(body);
  for (std::size_t i = 0; i < length; ++i) other[i] = mirror(body[length - 1 - i]);
  return other;
}

Body body_of(std::initializer_list<Slot> slots) {
  Body body;
  body.fill(no_slot);
  std::ranges::copy(slots, body.begin());
  return body;
}

RuleTree::RuleTree(std::span<const Body> bodies, Slot slot) : rules_(bodies.size()) {
  std::vector<std::pair<Body, int>> sorted;
  sorted.reserve(bodies.size());
  for (const Body& body : bodies)
    sorted.emplace_back(is_forwards(slot) ? body : reversed(body), static_cast<int>(sorted.size()));
  std::ranges::sort(sorted);
  grow(0, sorted, 0);
}

/// `bodies` are sorted, and agree in their first `depth` steps.
void RuleTree::grow(std::size_t branch, std::span<const std::pair<Body, int>> bodies,
                    std::size_t depth) {
  if (!bodies.empty() && length_of(bodies.back().first) == depth) {
    branches_[branch].rule = bodies.back().second;
    bodies = bodies.first(bodies.size() - 1);
  }
  std::vector<std::span<const std::pair<Body, int>>> groups;
  const auto first = static_cast<std::uint32_t>(branches_.size());
  while (!bodies.empty() && depth < std::tuple_size_v<Body>) {
    const Slot slot = bodies.front().first[depth];
    const auto end =
        std::ranges::find_if(bodies, [&](const auto& body) { return body.first[depth] != slot; });
    groups.emplace_back(bodies.begin(), end);
    bodies = {end, bodies.end()};
    branches_.push_back({slot});
    branches_[branch].slot_bits[slot / 64 % 4] |= std::uint64_t{1} << slot % 64;
  }
  branches_[branch].first = first;
  branches_[branch].end = static_cast<std::uint32_t>(branches_.size());
  for (std::size_t g = 0; g < groups.size(); ++g) grow(first + g, groups[g], depth + 1);
}

PathLimits fitted_to(const graph::Graph& graph, PathLimits limits) {
  constexpr double most_cached_edges = 2e6;
  constexpr double least_share = 0.6;
  constexpr double fewest_limited_edges = 2e5;
  constexpr double largest_share = 20;
  const auto edges = static_cast<double>(graph.edges() + 1);
  const double share = std::clamp(std::sqrt(most_cached_edges / edges), least_share, 1.0) *
                       std::clamp(fewest_limited_edges / edges, 1.0, largest_share);
  limits.most_work = std::llround(static_cast<double>(limits.most_work) * share);
  return limits;
}

std::span<const Arrival> Walker::walk(const RuleTree& tree, Concept from,
                                      std::optional<Index> most_work) {
  constexpr std::size_t edges_from_hub = 2000;
  constexpr std::size_t fetched_ahead = 8;
  tree_ = &tree;
  start_degree_ = degree_of(graph_, from);
  hub_stride_ = graph_.is_hub(from) ? graph_.degree(from) / edges_from_hub : 1;
  last_steps_.clear();
  const Index last_work =
      work_ + std::min(limits_.most_work, most_work.value_or(limits_.most_work));
  Step first{&tree.root(), {0, 0, 1, std::numeric_limits<float>::max(), {}}};
  first.trail.visited.fill(from);
  extend(first);
  // Each step at least doubles the branching, so it adds only to later lists.
  for (std::vector<Step>& steps : steps_) {
    for (std::size_t s = 0; s < steps.size() && work_ <= last_work; ++s) {
      graph_.prefetch(steps[std::min(s + 2 * fetched_ahead, steps.size() - 1)].trail.end());
      graph_.prefetch_runs(steps[std::min(s + fetched_ahead, steps.size() - 1)].trail.end());
      extend(steps[s]);
    }
    steps.clear();
  }
  merge_paths();
  return {arrivals_.data(), arrived_};
}

void Walker::extend(const Step& step) {
  const RuleTree& tree = *tree_;
  const Branch& branch = *step.branch;
  const Trail& trail = step.trail;
  work_ += work_of_visit;
  std::uint32_t next_child = branch.first;

  for (auto [number, end] = graph_.runs_of(trail.end()); number < end; ++number) {
    const Slot slot = graph_.slot_at(number);
    if (!branch.may_take(slot)) continue;
    while (next_child < branch.end && tree[next_child].slot < slot) ++next_child;
    if (next_child == branch.end) return;
    const Branch& child = tree[next_child];
    if (child.slot != slot) continue;
    const graph::Run run = graph_.run_at(number);
    work_ +=
        static_cast<Index>(trail.length == 0 ? run.ends.size() / hub_stride_ : run.ends.size());
    if (child.rule >= 0)
      last_steps_.push_back(
          {run.ends, run.first_edge, trail, static_cast<std::uint16_t>(child.rule)});

    if (child.first < child.end) go_on(child, run, trail);
  }
}

void Walker::go_on(const Branch& child, const graph::Run& run, const Trail& trail) {
  const std::size_t length = trail.length + 1;
  if (!limits_.allow(length + 1, trail.branching * least_middle_degree, start_degree_)) return;
  const std::size_t stride = stride_after(trail);
  for (std::size_t i = 0; i < run.ends.size(); i += stride) {
    const Concept next = run.ends[i];
    const float degree = degree_of(graph_, next);
    const float branching = trail.branching * degree;
    if (degree < least_middle_degree || !limits_.allow(length + 1, branching, start_degree_) ||
        trail.has(next))
      continue;
    const Index edge = run.first_edge + static_cast<Index>(i);
    Step step{&child,
              {static_cast<std::uint8_t>(length),
               static_cast<graph::SourceBits>(trail.sources | graph_.sources(edge)), branching,
               std::min(trail.strength, graph_.strength(edge)), trail.visited}};
    step.trail.visited[length] = next;
    steps_.at(std::bit_width(static_cast<std::uint32_t>(branching))).push_back(step);
    // Noting a step costs a third of what taking it does.
    work_ += work_of_visit / 3;
  }
}

/// Joins its paths with those of the same rule that have the same end.
void Walker::arrive(const LastStep& step, std::size_t first_of_rule) {
  const Trail trail = step.trail;
  const float flow = 1 / std::sqrt(trail.branching);
  const std::size_t stride = stride_after(trail);

  const PathLimits limits = limits_;
  std::uint32_t* last_arrivals = last_arrivals_.get();
  Arrival* arrivals = arrivals_.data();
  std::size_t arrived = arrived_;
  for (std::size_t i = 0; i < step.ends.size(); i += stride) {
    const Concept next = step.ends[i];

    // Up to two steps, the limits do not ask for the end's degree.
    if ((trail.length >= 2 &&
         !limits.allow(longest_path, trail.branching, degree_of(graph_, next))) ||
        trail.has(next))
      continue;
    const Index edge = step.first_edge + static_cast<Index>(i);
    const float strength = std::min(trail.strength, graph_.strength(edge));
    const graph::SourceBits sources = trail.sources | graph_.sources(edge);
    const std::size_t last = last_arrivals[next];
    if (last - first_of_rule < arrived - first_of_rule && arrivals[last].end == next) {
      arrivals[last].flow += flow;
      arrivals[last].sources |= sources;
      arrivals[last].strength = std::max(arrivals[last].strength, strength);
      continue;
    }
    last_arrivals[next] = static_cast<std::uint32_t>(arrived);
    arrivals[arrived++] = {next, step.rule, sources, flow, strength};
  }
  arrived_ = arrived;
}

/// Groups the last steps by rule with a counting sort.
void Walker::merge_paths() {
  std::vector<std::uint32_t> ends(tree_->rules() + 1, 0);
  std::size_t paths = 0;
  for (const LastStep& step : last_steps_) {
    ++ends[step.rule + 1];
    paths += step.trail.length == 0 ? step.ends.size() / hub_stride_ + 1 : step.ends.size();
  }
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<const LastStep*> by_rule(last_steps_.size());
  for (const LastStep& step : last_steps_) by_rule[ends[step.rule]++] = &step;
  arrivals_.resize(std::max(arrivals_.size(), paths));
  arrived_ = 0;
  std::size_t first_of_rule = 0;
  for (std::size_t s = 0; s < by_rule.size(); ++s) {
    if (s > 0 && by_rule[s]->rule != by_rule[s - 1]->rule) first_of_rule = arrived_;
    arrive(*by_rule[s], first_of_rule);
  }
}

Index for_each_path(const graph::Graph& graph, PathLimits limits, Concept from, Concept to,
                    const graph::Neighbours& around_to,
                    const std::function<void(const Path&)>& visit) {
  if (from == to) return 0;
  PathSearch search{graph,
                    fitted_to(graph, limits),
                    to,
                    std::max(degree_of(graph, from), degree_of(graph, to)),
                    around_to,
                    visit,
                    {.visited = {from}, .branching = 1}};
  search.path.body.fill(no_slot);
  search.extend(0);
  return search.work;
}

}  // namespace blendspace::predict
