#include "curation/audit/describer.hpp"

#include <algorithm>

namespace blendspace::curation {

std::vector<TripleDescriber::Features> TripleDescriber::describe(Concept named, Slot slot,
                                                                 std::span<const Concept> answers) {
  examiner_.ask(named, slot);
  return features_of(named, slot, answers, examiner_.examine(answers));
}

TripleDescriber::Features TripleDescriber::describe(Triple triple) {
  return features_of(triple.start, forwards(triple.relation), std::array{triple.end},
                     std::vector{examiner_.examine(triple)})
      .front();
}

std::vector<TripleDescriber::Features> TripleDescriber::features_of(
    Concept named, Slot slot, std::span<const Concept> answers,
    std::span<const predict::Evidence> evidence) const {
  std::vector<predict::Evidence> counts_alone(evidence.begin(), evidence.end());
  for (predict::Evidence& each : counts_alone) {
    for (const predict::EvidenceKind& kind : predict::evidence_kinds()) kind.take_away(each);
  }
  const std::vector<float> scores = ranker_.scores(relation_of(slot), evidence);
  const std::vector<float> expected = ranker_.scores(relation_of(slot), counts_alone);

  const graph::Run run = graph_.run(named, slot);
  std::vector<Features> all(evidence.size());
  for (std::size_t t = 0; t < all.size(); ++t) {
    // How much else is known of the lesser end is how much a lack of evidence means.
    const Index lesser = std::min(graph_.stated_degree(named), graph_.stated_degree(answers[t]));
    all[t] = {1, scores[t], expected[t],
              predict::log_count(lesser - (run.has(answers[t]) ? 1 : 0))};
    for (const std::uint32_t input : ranker_.inputs) all[t].push_back(evidence[t][input]);
  }
  return all;
}

}  // namespace blendspace::curation
