#include "curation/audit/witness.hpp"

#include <algorithm>

namespace blendspace::curation {

std::vector<Witness::Features> Witness::describe(learned::Concept named, learned::Step step,
                                                 std::span<const learned::Concept> answers) {
  examiner_.ask(named, step);
  return features_of(learned::relation_of(step), examiner_.examine(answers, false));
}

Witness::Features Witness::describe(learned::Triple triple) {
  return features_of(triple.relation, {examiner_.examine(triple, false)}).front();
}

std::vector<Witness::Features> Witness::features_of(learned::Relation relation,
                                                    std::vector<learned::Evidence> evidence) const {
  std::vector<learned::Evidence> counts_alone;
  for (learned::Evidence& each : evidence) {
    each.analogues = {};
    counts_alone.push_back({.counts = each.counts});
  }
  const std::vector<float> scores = ranker_.scores(relation, evidence);
  const std::vector<float> expected = ranker_.scores(relation, counts_alone);

  std::vector<Features> all(evidence.size());
  for (std::size_t t = 0; t < all.size(); ++t) {
    const auto& sides = evidence[t].counts.sides;
    // How much is known of the lesser end is how much a lack of evidence means.
    all[t] = {1, scores[t], expected[t], std::min(sides[0].stated_degree, sides[1].stated_degree)};
    const learned::EvidenceRow row = row_of(evidence[t]);
    for (const std::uint32_t input : ranker_.inputs) all[t].push_back(row[input]);
  }
  return all;
}

}  // namespace blendspace::curation
