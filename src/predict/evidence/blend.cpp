#include <algorithm>

#include "predict/evidence/kind.hpp"

namespace blendspace::predict {
namespace {

/// The score of the blend's own factors, which a model has before it learns.
class BlendGatherer final : public Gatherer {
 public:
  using Gatherer::Gatherer;

  void gather(std::span<const Examined> answers, EvidenceColumns out) override {
    std::vector<Concept> concepts(answers.size());
    std::ranges::transform(answers, concepts.begin(), &Examined::answer);
    const std::vector<float> scores = known_.factors.scores(named_, slot_, concepts);
    for (std::size_t a = 0; a < answers.size(); ++a) out.set(a, scores[a]);
  }

  void illustrate(Triple triple, ScorePart& part) override {
    part.assertions = nearest_known(known_, triple);
  }
};

}  // namespace

EvidenceKind kinds::blend() {
  return {.name = "factors",
          .make = make_gatherer<BlendGatherer>,
          .fixed_weights = {5},
          .is_learned = false,
          .is_of_factors = true};
}

}  // namespace blendspace::predict
