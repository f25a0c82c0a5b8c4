#pragma once

#include <span>
#include <vector>

#include "predict/embeddings.hpp"
#include "predict/evidence.hpp"
#include "predict/paths.hpp"

namespace blendspace::learned {

/// What evidence is drawn from. Immutable.
struct Knowledge {
  const Graph& graph;
  const Rules& rules;
  const Factors& factors;
};

/// Gathers the evidence for the answers to one question at a time. For one thread.
class Examiner {
 public:
  explicit Examiner(Knowledge known);

  /// Turns to the question of where `step` leads from `named`.
  void ask(Concept named, Step step);
  /// Where the path rules lead from there.
  std::span<const Arrival> arrivals() const { return arrivals_; }
  /// For each of these distinct answers. Without `with_factors`, their evidence stays 0.
  std::vector<Evidence> examine(std::span<const Concept> answers, bool with_factors);

  /// Turns to a question that the triple answers, and examines that answer.
  Evidence examine(Triple triple, bool with_factors);

 private:
  void add_paths(std::span<const Concept> answers, std::vector<Evidence>& evidence);
  Evidence::OfNeighbours meet(Concept answer) const;

  Knowledge known_;
  Walker walker_;
  Neighbours around_named_;
  Places answer_places_;
  Concept named_ = no_concept;
  Step step_ = no_step;
  std::span<const Arrival> arrivals_;
};

/// Calls `visit` with each of the rules whose body `holder` has.
template <class Visit>
void for_each_met(const Graph& graph, std::span<const ConstantRule> rules, Concept holder,
                  Visit visit) {
  Index number = graph.first_run(holder);
  const Index end = graph.end_run(holder);
  for (const ConstantRule& rule : rules) {
    while (number < end && graph.step_of(number) < rule.step) ++number;
    if (number == end) return;
    if (graph.step_of(number) == rule.step && graph.run(number).has(rule.constant)) visit(rule);
  }
}

}  // namespace blendspace::learned
