#include <algorithm>
#include <bit>
#include <cmath>

#include "predict/predictor.hpp"

namespace blendspace::predict {
namespace {

/// `scores` has one for each subset of `count` kinds, by its bits.
double shapley_value(const std::vector<float>& scores, std::size_t count, std::size_t kind) {
  const unsigned bit = 1U << kind;
  double value = 0;
  for (unsigned others = 0; others < scores.size(); ++others) {
    if ((others & bit) != 0) continue;
    const double before = std::popcount(others);
    const double orders =
        std::tgamma(before + 1) * std::tgamma(count - before) / std::tgamma(count + 1);
    value += orders * (scores[others | bit] - scores[others]);
  }
  return value;
}

/// The parts of the score with one side open. That of the counts comes last.
std::vector<ScorePart> parts_of(Examiner& examiner, const Ranker& ranker, Triple triple,
                                model::Side open) {
  // Each kind that has anything to say doubles the subsets: those without it, and those with it.
  std::vector<Evidence> subsets{examiner.examine(triple, open)};
  std::vector<const EvidenceKind*> present;
  for (const EvidenceKind& kind : evidence_kinds()) {
    std::vector<Evidence> without = subsets;
    for (Evidence& each : without) kind.take_away(each);
    if (without == subsets) continue;
    subsets.insert(subsets.begin(), without.begin(), without.end());
    present.push_back(&kind);
  }
  const std::vector<float> scores = ranker.scores(triple.relation, subsets);
  std::vector<ScorePart> parts;
  for (std::size_t k = 0; k < present.size(); ++k) {
    // The ranker may have no input of this kind.
    if (const double value = shapley_value(scores, present.size(), k); value != 0)
      examiner.illustrate(*present[k], triple,
                          parts.emplace_back(ScorePart{present[k]->name, value}));
  }
  parts.push_back({evidence_kinds().front().name, scores[0]});
  return parts;
}

}  // namespace

std::vector<ScorePart> Predictor::explain(Triple triple, Basis basis,
                                          std::optional<model::Side> open) const {
  std::vector<Triple> denial;
  if (known.has_graph()) denial.push_back(known.graph.codes.denial_of(triple));
  if (known.is_denied(triple)) return {{"denial", denied_score, denial}};

  const std::vector<model::Side> sides = sides_of(triple, open);
  std::vector<ScorePart> parts;
  if (basis == Basis::factors)
    parts.push_back({"factors", factor_score(triple, sides), nearest_known(known, triple)});
  for (std::size_t s = 0; s < sides.size() && basis != Basis::factors; ++s) {
    for (ScorePart& part : with_examiner(basis, [&](Examiner& examiner) {
           return parts_of(examiner, rankers.ranker(basis), triple, sides[s]);
         })) {
      part.contribution /= static_cast<double>(sides.size());
      const auto same = std::ranges::find(parts, part.kind, &ScorePart::kind);
      if (same == parts.end()) {
        parts.push_back(std::move(part));
      } else {
        same->contribution += part.contribution;
      }
    }
  }
  if (const float penalty = known.doubt(triple); penalty != 0)
    parts.push_back({"denial", penalty, denial});
  std::ranges::sort(parts, {}, [](const ScorePart& part) {
    return std::tuple(part.kind == evidence_kinds().front().name, -part.contribution, part.kind);
  });
  return parts;
}

}  // namespace blendspace::predict
