#include "predict/knowledge.hpp"

#include <algorithm>
#include <utility>

#include "core/sorted.hpp"

namespace blendspace::predict {

Question with_possible_answers(Question question, const Knowledge& known, Basis basis) {
  if (known.is_classic()) return question;
  // A slim copy has no graph, and the embeddings alone must answer as they do there.
  const bool sees_graph = !known.is_learned() || basis != Basis::factors;
  const bool may_loop =
      (known.is_learned() && known.embeddings->has_loops(relation_of(question.slot))) ||
      (sees_graph && known.graph.run(question.named, question.slot).has(question.named));
  question.allows = [known, may_loop, must_be_stated = known.is_learned() && sees_graph,
                     named = question.named, slot = question.slot,
                     allows = std::move(question.allows)](Concept answer) {
    return (answer != named || may_loop) && allows(answer) &&
           (!must_be_stated || known.graph.is_stated(answer) || known.has_text(answer)) &&
           !known.is_denied(triple_of(named, slot, answer));
  };
  return question;
}

std::vector<Slot> likely_slots(const Knowledge& known, Concept named,
                               std::span<const Concept> analogues) {
  std::vector<Slot> slots;
  known.graph.for_each_stated_run(named, [&](const graph::Run& run) {
    slots.push_back(run.slot);
    if (known.rules.are_stored() &&
        known.rules.paths(run.slot).find(body_of({backwards(relation_of(run.slot))})) != nullptr)
      slots.push_back(mirror(run.slot));
  });
  if (slots.empty() && !known.has_text(named)) return slots;
  for (const Concept analogue : analogues)
    known.graph.for_each_stated_run(analogue,
                                    [&](const graph::Run& run) { slots.push_back(run.slot); });
  std::ranges::sort(slots);
  erase_repeats(slots);
  return slots;
}

std::vector<Slot> likely_slots(const Knowledge& known, Concept named) {
  constexpr std::size_t consulted = 10;
  const std::span<const Concept> stored = known.rules.analogues(named).concepts;
  std::vector<Concept> analogues(stored.begin(), stored.end());
  if (analogues.empty() && known.has_text(named))
    std::ranges::transform(known.details.texts->analogues(named, TextField::words),
                           std::back_inserter(analogues), &WeightedConcept::concept_id);
  analogues.resize(std::min(analogues.size(), consulted));
  return likely_slots(known, named, analogues);
}

}  // namespace blendspace::predict
