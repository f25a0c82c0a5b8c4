#include "predict/explanation.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace blendspace::learned {
namespace {

/// The kinds of evidence that can be taken away, in the order of `take_away`.
constexpr std::array<std::string_view, 5> kinds{"factors", "paths", "constants", "analogues",
                                                "neighbours"};
constexpr unsigned all_kinds = (1U << kinds.size()) - 1;
constexpr std::size_t most_cases = 3;

/// Keeps the kinds whose bits are set.
Evidence with_only(Evidence evidence, unsigned kept) {
  if ((kept & 1U) == 0) evidence.factors = {};
  if ((kept & 2U) == 0) evidence.paths = {};
  if ((kept & 4U) == 0) evidence.constants = {};
  if ((kept & 8U) == 0) evidence.analogues = {};
  if ((kept & 16U) == 0) evidence.neighbours = {};
  return evidence;
}

/// `scores` has one for each set of kinds.
double shapley_value(const std::vector<float>& scores, std::size_t kind) {
  const unsigned bit = 1U << kind;
  double value = 0;
  for (unsigned others = 0; others <= all_kinds; ++others) {
    if ((others & bit) != 0) continue;
    const double before = std::popcount(others);
    const double orders = std::tgamma(before + 1) * std::tgamma(kinds.size() - before) /
                          std::tgamma(kinds.size() + 1);
    value += orders * (scores[others | bit] - scores[others]);
  }
  return value;
}

Rule path_rule(const Knowledge& known, Relation relation, const Body& body,
               const PathRecord& record) {
  const std::size_t length = length_of(body);
  Rule rule{{Rule::variable(0), relation, Rule::variable(length)}, {}, -1};
  // Both trials met the same pairs, but each only where its own end has the relation at all. The
  // one that met more is the nearer to all of them.
  for (const Step step : {forwards(relation), backwards(relation)}) {
    const PathRecord::Trial& trial = record.from[is_forwards(step) ? 0 : 1];
    const double scale =
        std::max(1.0, static_cast<double>(known.rules.profile(step).holders) /
                          static_cast<double>(holders_tried(known.graph.codes.stated)));
    if (scale * trial.reached <= rule.reached) continue;
    rule.reached = scale * trial.reached;
    rule.right = scale * trial.right;
    rule.confidence = trial.right / (static_cast<double>(trial.reached) + doubt);
    rule.is_sampled = scale > 1;
  }
  for (std::size_t i = 0; i < length; ++i)
    rule.body.push_back(triple_of(Rule::variable(i), body[i], Rule::variable(i + 1)));
  return rule;
}

/// The rule belongs to `run`, which leaves `owner`.
Rule constant_rule(Concept owner, const Run& run, const ConstantRule& rule) {
  return {triple_of(owner, run.step, Rule::variable(0)),
          {triple_of(Rule::variable(0), rule.step, rule.constant)},
          static_cast<double>(rule.reached),
          static_cast<double>(rule.right),
          rule.right / (static_cast<double>(rule.reached) + doubt),
          run.ends.size() > most_ends_tried};
}

/// Calls `visit(here, step, there)` from each end of a triple.
template <class Visit>
void from_both_ends(Triple triple, Visit visit) {
  visit(triple.start, forwards(triple.relation), triple.end);
  visit(triple.end, backwards(triple.relation), triple.start);
}

void for_each_path_of(const Graph& graph, Triple triple,
                      const std::function<void(const Path&)>& visit) {
  Neighbours around_end(graph);
  around_end.centre_on(triple.end);
  for_each_path(graph, triple.start, triple.end, around_end, visit);
}

std::vector<Triple> assertions_on(const Path& path, Concept end) {
  std::vector<Triple> assertions;
  const std::size_t length = length_of(path.body);
  for (std::size_t i = 0; i < length; ++i)
    assertions.push_back(
        triple_of(path.visited[i], path.body[i], i + 1 < length ? path.visited[i + 1] : end));
  return assertions;
}

/// Keeps the assertions of the highest merit.
class Cases {
 public:
  void offer(Triple assertion, double merit) { offered_.emplace_back(-merit, assertion); }
  std::vector<Triple> best() {
    std::ranges::sort(offered_);
    std::vector<Triple> kept;
    for (const auto& each : std::span(offered_).first(std::min(most_cases, offered_.size())))
      kept.push_back(each.second);
    return kept;
  }

 private:
  std::vector<std::pair<double, Triple>> offered_;
};

/// The known answers on either side that the factors put nearest to this one.
void show_factors(const Knowledge& known, Triple triple, Part& part) {
  const Factors& factors = known.factors;
  const auto product = [&](Concept a, Concept b) {
    return factors.product(factors.vector(a), factors.vector(b));
  };
  Cases cases;
  from_both_ends(triple, [&](Concept here, Step step, Concept there) {
    for (const Concept answer : known.graph.run(here, step).ends) {
      const double cosine =
          product(answer, there) / std::sqrt(product(answer, answer) * product(there, there));
      if (answer != there && cosine > 0) cases.offer(triple_of(here, step, answer), cosine);
    }
  });
  part.assertions = cases.best();
}

/// The most confident rule, on its least crowded path.
void show_paths(const Knowledge& known, Triple triple, Part& part) {
  const std::span<const Body> bodies = known.rules.bodies(triple.relation);
  std::pair<double, float> best{0, 0};
  for_each_path_of(known.graph, triple, [&](const Path& path) {
    const auto found = std::ranges::lower_bound(bodies, path.body);
    if (found == bodies.end() || *found != path.body) return;
    const PathRecord& record = known.rules.records(triple.relation)[found - bodies.begin()];
    const std::pair<double, float> merit{record.from[0].confidence() + record.from[1].confidence(),
                                         1 / path.crowd};
    if (merit <= best) return;
    best = merit;
    part.rule = path_rule(known, triple.relation, path.body, record);
    part.assertions = assertions_on(path, triple.end);
  });
}

void show_constants(const Knowledge& known, Triple triple, Part& part) {
  from_both_ends(triple, [&](Concept here, Step step, Concept there) {
    const Run run = known.graph.run(there, reversed(step));
    for_each_met(known.graph, known.rules.constants(run), here, [&](const ConstantRule& rule) {
      if (part.rule && part.rule->confidence >= rule.confidence()) return;
      part.rule = constant_rule(there, run, rule);
      part.assertions = {triple_of(here, rule.step, rule.constant)};
    });
  });
}

void show_analogues(const Knowledge& known, Triple triple, Part& part) {
  const Graph& graph = known.graph;
  Cases cases;
  from_both_ends(triple, [&](Concept here, Step step, Concept there) {
    const std::span<const Concept> analogues = known.rules.analogues(here);
    for (std::size_t i = 0; i < analogues.size(); ++i) {
      for (const Step said : {step, graph.codes.denial_of_step(step)}) {
        if (graph.run(analogues[i], said).has(there))
          cases.offer(triple_of(analogues[i], said, there), known.rules.likenesses(here)[i]);
      }
    }
  });
  part.assertions = cases.best();
}

/// A meeting that speaks against the triple if the part does, and otherwise the closest one.
void show_neighbours(const Knowledge& known, Triple triple, Part& part) {
  const auto opposes = [&](Step step) {
    return std::ranges::count(known.rules.oppositions(), step) > 0;
  };
  std::pair<int, float> best{-1, 0};
  for_each_path_of(known.graph, triple, [&](const Path& path) {
    const Body& body = path.body;
    if (length_of(body) > 2 || (length_of(body) == 1 && body[0] == forwards(triple.relation)))
      return;
    const bool are_siblings =
        body[0] == forwards(triple.relation) && body[1] == backwards(triple.relation);
    const int objection = opposes(body[0]) || opposes(body[1]) ? 2 : are_siblings ? 1 : 0;
    const std::pair merit{part.contribution < 0 ? objection : 0, 1 / path.crowd};
    if (merit <= best) return;
    best = merit;
    part.assertions = assertions_on(path, triple.end);
  });
}

}  // namespace

std::vector<Rule> best_rules(Knowledge known, Index count) {
  std::vector<Rule> paths;
  std::vector<Rule> constants;
  const auto trim = [&](std::vector<Rule>& rules) {
    std::ranges::stable_sort(rules, std::greater(), &Rule::confidence);
    rules.resize(std::min(std::ssize(rules), count));
  };
  for (Relation relation = 0; relation < known.graph.codes.stated; ++relation) {
    const std::span<const Body> bodies = known.rules.bodies(relation);
    for (std::size_t i = 0; i < bodies.size(); ++i)
      paths.push_back(path_rule(known, relation, bodies[i], known.rules.records(relation)[i]));
    trim(paths);
  }
  double floor = 0;
  for (Concept owner = 0; owner < known.graph.concepts(); ++owner) {
    known.graph.for_each_run(owner, [&](const Run& run) {
      for (const ConstantRule& rule : known.rules.constants(run)) {
        if (rule.confidence() >= floor) constants.push_back(constant_rule(owner, run, rule));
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

std::vector<Part> explain(const Predictor& predictor, Triple triple, Basis basis) {
  if (predictor.factors().is_denied(triple)) {
    Part denial{"denial", denied_score};
    if (predictor.has_graph())
      denial.assertions = {
          {triple.start, predictor.knowledge().graph.codes.denial_of(triple.relation), triple.end}};
    return {denial};
  }
  std::vector<Part> parts;
  if (const float penalty = predictor.factors().doubt(triple); penalty != 0)
    parts.push_back({"denial", penalty});
  if (basis == Basis::factors) {
    parts.insert(parts.begin(), {"factors", predictor.factors().score(triple)});
    return parts;
  }

  const Knowledge known = predictor.knowledge();
  const Evidence evidence = Examiner(known).examine(triple, basis == Basis::all);
  std::vector<Evidence> subsets;
  for (unsigned kept = 0; kept <= all_kinds; ++kept) subsets.push_back(with_only(evidence, kept));
  const std::vector<float> scores =
      predictor.judgement().ranker(basis).scores(triple.relation, subsets);

  constexpr std::array show{show_factors, show_paths, show_constants, show_analogues,
                            show_neighbours};
  for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
    if (row_of(subsets[1U << kind]) == row_of(subsets[0])) continue;
    show[kind](known, triple, parts.emplace_back(Part{kinds[kind], shapley_value(scores, kind)}));
  }
  std::ranges::stable_sort(parts, std::greater(), &Part::contribution);
  parts.push_back({"counts", scores[0]});
  return parts;
}

}  // namespace blendspace::learned
