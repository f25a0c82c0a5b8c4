#include "predict/examiner.hpp"

#include <algorithm>
#include <array>

namespace blendspace::predict {

std::span<const EvidenceKind> evidence_kinds() {
  static const std::vector<EvidenceKind> all = [] {
    std::vector<EvidenceKind> found;
    const auto add = [&](EvidenceKind kind, std::size_t width) {
      kind.first = found.empty() ? 0 : found.back().first + found.back().width;
      kind.width = width;
      found.push_back(std::move(kind));
    };
#define EVIDENCE(name, width) add(kinds::name(), width);
#include "predict/evidence/kinds.def"
#undef EVIDENCE
    return found;
  }();
  return all;
}

Examiner::Examiner(const Knowledge& known, Basis basis, std::string_view left_out)
    : graph_(known.graph),
      is_symmetric_(known.rules.are_stored()),
      shortlist_(known.graph.concepts()) {
  for (const EvidenceKind& kind : evidence_kinds()) {
    if (kind.serves(known.is_learned(), basis) && kind.applies(known) && kind.name != left_out)
      working_.push_back({&kind, kind.make(known)});
  }
}

void Examiner::ask(Concept named, Slot slot, std::optional<Index> most_work) {
  most_work_ = most_work;
  named_ = named;
  slot_ = slot;
}

void Examiner::turn_to(Concept named, Slot slot) {
  if (turned_to_ == std::tuple(named, slot, most_work_)) return;
  turned_to_.reset();
  for (const Working& each : working_) each.gatherer->ask(named, slot, most_work_);
  turned_to_ = {named, slot, most_work_};
}

std::vector<Candidate> Examiner::shortlist(const Question& question,
                                           std::span<const Scored> by_factors) {
  turn_to(named_, slot_);
  shortlist_.add_list(by_factors);
  for (const Working& each : working_) each.gatherer->nominate(question, shortlist_);
  return shortlist_.take(question);
}

std::vector<Evidence> Examiner::examine(std::span<const Concept> answers) {
  if (!is_symmetric_ || !graph_.is_hub(named_)) return gather(named_, slot_, answers);
  std::vector<Evidence> evidence;
  evidence.reserve(answers.size());
  for (const Concept answer : answers) {
    const Triple triple = triple_of(named_, slot_, answer);
    const Posed posed(triple, graph_.quicker_side(triple));
    evidence.push_back(gather(posed.named, posed.slot, std::array{posed.answer}).front());
  }
  return evidence;
}

std::vector<Evidence> Examiner::gather(Concept asked, Slot open, std::span<const Concept> answers) {
  turn_to(asked, open);
  const auto end_at = [&](Concept concept_id, Slot slot) {
    return TripleEnd{concept_id, graph_.run(concept_id, slot),
                     graph_.run(concept_id, graph_.codes.denial_of_slot(slot))};
  };
  const TripleEnd named = end_at(asked, open);
  std::vector<Examined> examined;
  examined.reserve(answers.size());
  for (const Concept answer : answers) {
    const TripleEnd other = end_at(answer, mirror(open));
    examined.push_back({answer,
                        is_forwards(open) ? std::array{named, other} : std::array{other, named},
                        named.run.has(answer) ? 1 : 0});
  }
  std::vector<Evidence> evidence(answers.size(), Evidence{});
  for (const Working& each : working_)
    each.gatherer->gather(examined, {evidence, each.kind->first});
  return evidence;
}

Evidence Examiner::examine(Triple triple, model::Side open) {
  const Posed posed(triple, open);
  ask(posed.named, posed.slot);
  return examine(std::array{posed.answer}).front();
}

Evidence Examiner::examine(Triple triple) { return examine(triple, graph_.quicker_side(triple)); }

void Examiner::illustrate(const EvidenceKind& kind, Triple triple, ScorePart& part) {
  turn_to(named_, slot_);
  std::ranges::find(working_, &kind, &Working::kind)->gatherer->illustrate(triple, part);
}

std::vector<Concept> answers_of(std::span<const Candidate> candidates) {
  std::vector<Concept> answers(candidates.size());
  std::ranges::transform(candidates, answers.begin(), &Candidate::answer);
  return answers;
}

}  // namespace blendspace::predict
