#include <algorithm>
#include <cmath>

#include "predict/evidence/kind.hpp"

namespace blendspace::predict {
namespace {

/// That the sources assert the triple. This is the one kind for which an assertion is its own
/// evidence, and a model that has learned leaves that to its confidence.
class SourceGatherer final : public Gatherer {
 public:
  using Gatherer::Gatherer;

  void gather(std::span<const Examined> answers, EvidenceColumns out) override {
    const graph::Run run = known_.graph.run(named_, slot_);
    for (std::size_t a = 0; a < answers.size(); ++a) {
      if (answers[a].own == 0) continue;
      out.set(a, std::log1p(known_.graph.strength_to(run, answers[a].answer)));
    }
  }

  void illustrate(Triple triple, ScorePart& part) override { part.assertions = {triple}; }
};

}  // namespace

EvidenceKind kinds::sources() {
  // No held-out assertion can fit this. It multiplies a typical assertion's odds by 2⁵.
  return {.name = "sources",
          .make = make_gatherer<SourceGatherer>,
          .fixed_weights = {5},
          .is_learned = false};
}

}  // namespace blendspace::predict
