#include <algorithm>
#include <cmath>

#include "predict/evidence/kind.hpp"

namespace blendspace::predict {
namespace {

/// The rules with constants that lead from one end's other assertions to the other end.
struct ConstantNumbers {
  std::array<float, 2> best_confidences;
  float summed_confidence;
  float best_cosine;
  float summed_cosine;
};
static_assert(2 * width_of<ConstantNumbers> == widths::constants);

class ConstantGatherer final : public Gatherer {
 public:
  using Gatherer::Gatherer;

  void nominate(const Question& /*question*/, Shortlist& shortlist) override {
    for (const ConstantRule& rule : known_.rules.constants(known_.graph.run(named_, slot_))) {
      if (rule.reached > widest_nominating_run) continue;
      for (const Concept answer : known_.graph.run(rule.constant, mirror(rule.slot)).ends)
        shortlist.vote(Shortlist::Vote::weak, answer, rule.confidence());
    }
  }

  void gather(std::span<const Examined> answers, EvidenceColumns out) override {
    for (std::size_t a = 0; a < answers.size(); ++a) {
      const auto& [answer, ends, own] = answers[a];
      out.set(a, std::array{apply(ends[0], ends[1], own), apply(ends[1], ends[0], own)});
    }
  }

  void illustrate(Triple triple, ScorePart& part) override {
    from_both_ends(triple, [&](Concept here, Slot slot, Concept there) {
      const graph::Run run = known_.graph.run(there, mirror(slot));
      for_each_met(run, here, [&](const ConstantRule& rule) {
        if (part.rule && part.rule->confidence >= rule.confidence()) return;
        part.rule = Rule::of_constant(there, run, rule);
        part.assertions = {triple_of(here, rule.slot, rule.constant)};
      });
    });
  }

 private:
  /// Calls `visit` with each of the run's rules whose body `holder` has. Both ascend by slot.
  template <class Visit>
  void for_each_met(const graph::Run& run, Concept holder, Visit visit) const {
    const graph::Graph& graph = known_.graph;
    auto [number, end] = graph.runs_of(holder);
    for (const ConstantRule& rule : known_.rules.constants(run)) {
      while (number < end && graph.slot_at(number) < rule.slot) ++number;
      if (number == end) return;
      if (graph.slot_at(number) == rule.slot && graph.run_at(number).has(rule.constant))
        visit(rule);
    }
  }

  ConstantNumbers apply(const TripleEnd& here, const TripleEnd& there, Index own) const {
    ConstantNumbers found{};
    // A known assertion was counted when the rules were mined, and is taken out again.
    const auto itself = static_cast<float>(own);
    const float run_size = static_cast<float>(there.run.ends.size()) - itself;
    for_each_met(there.run, here.concept_id, [&](const ConstantRule& rule) {
      const float right = static_cast<float>(rule.right) - itself;
      const float reached = static_cast<float>(rule.reached) - itself;
      const float confidence = right / (reached + assumed_failures);
      const float cosine = right / std::sqrt((reached + 1) * (run_size + 1));
      keep_best(found.best_confidences, confidence);
      found.summed_confidence += confidence;
      found.best_cosine = std::max(found.best_cosine, cosine);
      found.summed_cosine += cosine;
    });
    return all_spread(found);
  }
};

}  // namespace

EvidenceKind kinds::constants() { return {"constants", make_gatherer<ConstantGatherer>}; }

}  // namespace blendspace::predict
