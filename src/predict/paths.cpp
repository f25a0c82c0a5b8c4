#include "predict/paths.hpp"

#include <cmath>
#include <limits>
#include <numeric>

namespace blendspace::predict {

namespace {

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
      const float branching = path.branching;
      graph.for_each_run(here, [&](const graph::Run& run) {
        path.body[length] = run.slot;
        work += std::ssize(run.ends);
        for (const Concept next : run.ends) {
          path.branching = branching * degree_of(graph, next);
          if (!limits.allow(length + 2, path.branching, end_degree) || next == to ||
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
    // A concept in the middle of a path has two edges at least.
    constexpr float least_middle_degree = 2;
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

void Walker::take_rules(std::span<const Body> bodies, Slot slot) {
  std::vector<std::pair<Body, int>> sorted;
  sorted.reserve(bodies.size());
  for (const Body& body : bodies)
    sorted.emplace_back(is_forwards(slot) ? body : reversed(body), static_cast<int>(sorted.size()));
  std::ranges::sort(sorted);
  rule_count_ = bodies.size();
  tree_.assign(1, {});
  grow(0, sorted, 0);
}

/// `bodies` are sorted, and agree in their first `depth` steps.
void Walker::grow(std::size_t branch, std::span<const std::pair<Body, int>> bodies,
                  std::size_t depth) {
  if (!bodies.empty() && length_of(bodies.back().first) == depth) {
    tree_[branch].rule = bodies.back().second;
    bodies = bodies.first(bodies.size() - 1);
  }
  std::vector<std::span<const std::pair<Body, int>>> groups;
  const auto first = static_cast<std::uint32_t>(tree_.size());
  while (!bodies.empty()) {
    const Slot slot = bodies.front().first[depth];
    const auto end =
        std::ranges::find_if(bodies, [&](const auto& body) { return body.first[depth] != slot; });
    groups.emplace_back(bodies.begin(), end);
    bodies = {end, bodies.end()};
    tree_.push_back({slot});
  }
  tree_[branch].first = first;
  tree_[branch].end = static_cast<std::uint32_t>(tree_.size());
  for (std::size_t g = 0; g < groups.size(); ++g) grow(first + g, groups[g], depth + 1);
}

std::span<const Arrival> Walker::walk(Concept from) {
  paths_.clear();
  visited_[0] = from;
  extend(tree_.front(), {0, 1, std::numeric_limits<float>::max(), 0});
  merge_paths();
  return paths_;
}

void Walker::extend(const Branch& branch, Trail trail) {
  const Concept here = visited_[trail.length];
  auto [run, end_run] = graph_.runs_of(here);
  for (std::uint32_t child = branch.first; child < branch.end && run < end_run;) {
    const Slot wanted = tree_[child].slot;
    const Slot offered = graph_.slot_at(run);
    if (wanted == offered) take_run(tree_[child], graph_.run_at(run), trail);
    child += wanted <= offered ? 1 : 0;
    run += offered <= wanted ? 1 : 0;
  }
}

void Walker::take_run(const Branch& child, const graph::Run& run, Trail trail) {
  const std::size_t length = trail.length + 1;
  const float start_degree = degree_of(graph_, visited_[0]);
  work_ += std::ssize(run.ends);
  const float flow = 1 / std::sqrt(trail.branching);
  for (std::size_t i = 0; i < run.ends.size(); ++i) {
    const Concept next = run.ends[i];
    const float degree = degree_of(graph_, next);
    const bool arrives = child.rule >= 0 && limits_.allow(length, trail.branching, degree);
    const bool goes_on = child.first < child.end &&
                         limits_.allow(length + 1, trail.branching * degree, start_degree);
    if ((!arrives && !goes_on) || is_among(std::span(visited_).first(length), next)) continue;
    const Index edge = run.first_edge + static_cast<Index>(i);
    const float strength = std::min(trail.strength, graph_.strength(edge));
    const graph::SourceBits sources = trail.sources | graph_.sources(edge);
    if (arrives)
      paths_.push_back({next, static_cast<std::uint16_t>(child.rule), sources, flow, strength});
    if (!goes_on) continue;
    visited_[length] = next;
    extend(child, {length, trail.branching * degree, strength, sources});
  }
}

/// Groups the paths by rule with a counting sort, and joins those that have one end.
void Walker::merge_paths() {
  std::vector<std::size_t> ends(rule_count_ + 1, 0);
  for (const Arrival& path : paths_) ++ends[path.rule + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  by_rule_.resize(paths_.size());
  for (const Arrival& path : paths_) by_rule_[ends[path.rule]++] = path;
  paths_.clear();
  for (std::size_t i = 0; i < by_rule_.size();) {
    const std::size_t first = paths_.size();
    for (const std::size_t end = ends[by_rule_[i].rule]; i < end; ++i) {
      const Arrival& path = by_rule_[i];
      const std::size_t place = first + places_.add(path.end);
      if (place == paths_.size()) {
        paths_.push_back(path);
        continue;
      }
      paths_[place].flow += path.flow;
      paths_[place].sources |= path.sources;
      paths_[place].strength = std::max(paths_[place].strength, path.strength);
    }
    places_.clear();
  }
}

Index for_each_path(const graph::Graph& graph, PathLimits limits, Concept from, Concept to,
                    const graph::Neighbours& around_to,
                    const std::function<void(const Path&)>& visit) {
  if (from == to) return 0;
  PathSearch search{graph,
                    limits,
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
