#include "predict/reason.hpp"

#include <algorithm>

#include "core/sorted.hpp"

namespace blendspace::predict {

Rule Rule::of_path(const Rules& rules, Relation relation, const Body& body,
                   const PathRecord& record) {
  const std::size_t length = length_of(body);
  Rule rule{{variable(0), relation, variable(length)}};
  // Both trials met the same pairs, but each only where its own end has the relation at all. The
  // one that met more is the nearer to all of them.
  for (const Slot slot : {forwards(relation), backwards(relation)}) {
    const PathRecord::Trial& trial = record.from[is_forwards(slot) ? 0 : 1];
    const double scale = trial.reached > 0 ? rules.holders_per_trial(slot) : 0;
    if (scale * trial.reached <= rule.reached) continue;
    rule.reached = scale * trial.reached;
    rule.right = scale * trial.right;
    rule.confidence = trial.right / (static_cast<double>(trial.reached) + assumed_failures);
    rule.is_sampled = scale > 1;
  }
  for (std::size_t i = 0; i < length; ++i)
    rule.body.push_back(triple_of(variable(i), body[i], variable(i + 1)));
  return rule;
}

Rule Rule::of_constant(Concept owner, const graph::Run& run, const ConstantRule& rule) {
  return {triple_of(owner, run.slot, variable(0)),
          {triple_of(variable(0), rule.slot, rule.constant)},
          static_cast<double>(rule.reached),
          static_cast<double>(rule.right),
          rule.right / (static_cast<double>(rule.reached) + assumed_failures),
          run.ends.size() > most_ends_tried};
}

std::vector<Rule> best_rules(const Knowledge& known, Index count) {
  std::vector<Rule> paths;
  std::vector<Rule> constants;
  const auto trim = [&](std::vector<Rule>& rules) {
    std::ranges::stable_sort(rules, std::greater(), &Rule::confidence);
    rules.resize(std::min(std::ssize(rules), count));
  };
  for (Relation relation = 0; relation < known.graph.codes.stated; ++relation) {
    const auto [bodies, records] = known.rules.paths(forwards(relation));
    for (std::size_t i = 0; i < bodies.size(); ++i)
      paths.push_back(Rule::of_path(known.rules, relation, bodies[i], records[i]));
    trim(paths);
  }
  double floor = 0;
  for (Concept owner = 0; owner < known.graph.concepts(); ++owner) {
    known.graph.for_each_run(owner, [&](const graph::Run& run) {
      for (const ConstantRule& rule : known.rules.constants(run)) {
        if (rule.confidence() >= floor) constants.push_back(Rule::of_constant(owner, run, rule));
      }
    });
    if (std::ssize(constants) / 2 < count) continue;
    trim(constants);
    floor = constants.back().confidence;
  }
  trim(constants);
  paths.insert(paths.end(), constants.begin(), constants.end());
  std::ranges::stable_sort(paths, std::greater(), &Rule::confidence);
  return paths;
}

std::vector<Triple> StrongestCases::take() {
  constexpr std::size_t most_cases = 3;
  std::ranges::sort(offered_);
  std::vector<Triple> kept;
  for (const auto& [merit, assertion] : offered_) {
    if (kept.size() < most_cases && std::ranges::count(kept, assertion) == 0)
      kept.push_back(assertion);
  }
  return kept;
}

std::vector<Triple> nearest_known(const Knowledge& known, Triple triple) {
  return nearest_known(
      known, triple, [&](Concept one, Concept other) { return known.factors.cosine(one, other); });
}

std::vector<Triple> nearest_known(const Knowledge& known, Triple triple,
                                  const std::function<float(Concept, Concept)>& cosine) {
  constexpr std::size_t most_compared = 1000;
  StrongestCases cases;
  from_both_ends(triple, [&](Concept here, Slot slot, Concept there) {
    for_each_spaced(known.graph.run(here, slot).ends, most_compared, [&](Concept answer) {
      if (const float nearness = cosine(answer, there); answer != there && nearness > 0)
        cases.offer(triple_of(here, slot, answer), nearness);
    });
  });
  return cases.take();
}

void for_each_path_of(const Knowledge& known, Triple triple,
                      const std::function<void(const Path&)>& visit) {
  const graph::Graph& graph = known.graph;
  graph::Neighbours around(graph);
  if (graph.quicker_side(triple) == model::Side::end) {
    around.centre_on(triple.end);
    for_each_path(graph, known.rules.limits(), triple.start, triple.end, around, visit);
    return;
  }
  around.centre_on(triple.start);
  for_each_path(graph, known.rules.limits(), triple.end, triple.start, around, [&](Path path) {
    path.body = reversed(path.body);
    path.visited[0] = triple.start;
    std::reverse(path.visited.data() + 1, path.visited.data() + length_of(path.body));
    visit(path);
  });
}

std::vector<Triple> assertions_on(const Path& path, Concept end) {
  std::vector<Triple> assertions;
  const std::size_t length = length_of(path.body);
  for (std::size_t i = 0; i < length; ++i)
    assertions.push_back(
        triple_of(path.visited[i], path.body[i], i + 1 < length ? path.visited[i + 1] : end));
  return assertions;
}

}  // namespace blendspace::predict
