#include "predict/paths.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace blendspace::learned {

namespace {

/// A path of two steps may pass through a concept of up to this degree.
constexpr float busiest_middle = 20'000;
/// For a longer one, the crowd times the larger degree of its two ends may reach this. That bounds
/// the work of any question. Ends count as at least `least_end_degree`.
constexpr float path_budget = 400'000;
constexpr float least_end_degree = 60;

float degree_of(const Graph& graph, Concept concept_id) {
  return static_cast<float>(graph.degree(concept_id));
}

bool is_followed(std::size_t length, float crowd, float end_degree) {
  return length <= 2 ? crowd <= busiest_middle
                     : crowd * std::max(end_degree, least_end_degree) <= path_budget;
}

bool is_among(std::span<const Concept> visited, Concept concept_id) {
  return std::ranges::count(visited, concept_id) > 0;
}

struct PathSearch {
  /// `path` has `length` steps so far.
  void extend(std::size_t length) {
    const Concept here = path.visited[length];
    around_to.for_each_step(here, [&](Step from_there) {
      path.body[length] = reversed(from_there);
      visit(path);
    });
    if (length + 1 < longest_path) {
      const float crowd = path.crowd;
      graph.for_each_run(here, [&](const Run& run) {
        path.body[length] = run.step;
        for (const Concept next : run.ends) {
          path.crowd = crowd * degree_of(graph, next);
          if (!is_followed(length + 2, path.crowd, end_degree) || next == to ||
              is_among(std::span(path.visited).first(length + 1), next))
            continue;
          path.visited[length + 1] = next;
          go_on(length + 1);
        }
      });
      path.crowd = crowd;
    }
    path.body[length] = no_step;
  }

  void go_on(std::size_t length) {
    // A concept in the middle of a path has two edges at least.
    constexpr float least_middle_degree = 2;
    if (is_followed(length + 2, path.crowd * least_middle_degree, end_degree))
      return extend(length);
    around_to.for_each_step(path.visited[length], [&](Step from_there) {
      path.body[length] = reversed(from_there);
      visit(path);
    });
    path.body[length] = no_step;
  }

  const Graph& graph;
  Concept to;
  float end_degree;
  const Neighbours& around_to;
  const std::function<void(const Path&)>& visit;
  Path path;
};

}  // namespace

void Walker::take_rules(std::span<const Body> bodies, Step step) {
  std::vector<std::pair<Body, int>> sorted;
  sorted.reserve(bodies.size());
  for (const Body& body : bodies)
    sorted.emplace_back(is_forwards(step) ? body : reversed(body), static_cast<int>(sorted.size()));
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
    const Step step = bodies.front().first[depth];
    const auto end =
        std::ranges::find_if(bodies, [&](const auto& body) { return body.first[depth] != step; });
    groups.emplace_back(bodies.begin(), end);
    bodies = {end, bodies.end()};
    tree_.push_back({step});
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
  Index run = graph_.first_run(here);
  const Index end_run = graph_.end_run(here);
  for (std::uint32_t child = branch.first; child < branch.end && run < end_run;) {
    const Step wanted = tree_[child].step;
    const Step offered = graph_.step_of(run);
    if (wanted == offered) take_run(tree_[child], graph_.run(run), trail);
    child += wanted <= offered ? 1 : 0;
    run += offered <= wanted ? 1 : 0;
  }
}

void Walker::take_run(const Branch& child, const Run& run, Trail trail) {
  const std::size_t length = trail.length + 1;
  const float start_degree = degree_of(graph_, visited_[0]);
  const float flow = 1 / std::sqrt(trail.crowd);
  for (std::size_t i = 0; i < run.ends.size(); ++i) {
    const Concept next = run.ends[i];
    const float degree = degree_of(graph_, next);
    const bool arrives = child.rule >= 0 && is_followed(length, trail.crowd, degree);
    const bool goes_on =
        child.first < child.end && is_followed(length + 1, trail.crowd * degree, start_degree);
    if ((!arrives && !goes_on) || is_among(std::span(visited_).first(length), next)) continue;
    const Index edge = run.first_edge + static_cast<Index>(i);
    const float strength = std::min(trail.strength, graph_.strength(edge));
    const SourceBits sources = trail.sources | graph_.sources(edge);
    if (arrives)
      paths_.push_back({next, static_cast<std::uint16_t>(child.rule), sources, flow, strength});
    if (!goes_on) continue;
    visited_[length] = next;
    extend(child, {length, trail.crowd * degree, strength, sources});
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

void for_each_path(const Graph& graph, Concept from, Concept to, const Neighbours& around_to,
                   const std::function<void(const Path&)>& visit) {
  if (from == to) return;
  PathSearch search{graph,     to,    std::max(degree_of(graph, from), degree_of(graph, to)),
                    around_to, visit, {.visited = {from}, .crowd = 1}};
  search.path.body.fill(no_step);
  search.extend(0);
}

}  // namespace blendspace::learned
