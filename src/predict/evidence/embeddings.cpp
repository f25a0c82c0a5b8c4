#include <algorithm>
#include <cmath>
#include <cstddef>

#include "predict/evidence/kind.hpp"

namespace blendspace::predict {
namespace {

/// What the trained embeddings say.
struct EmbeddingNumbers {
  /// What the score is to be compared with: the length of each end's vector, and the mean score of
  /// its known answers.
  std::array<float, 2> length;
  std::array<float, 2> known_score;

  float score;
  float cosine;
  /// The cosines of the other end with each end's known answers.
  std::array<float, 2> nearest_known;
  std::array<float, 2> mean_known;
};
static_assert(width_of<EmbeddingNumbers> == widths::embeddings);

class EmbeddingGatherer final : public Gatherer {
 public:
  using Gatherer::Gatherer;

  void gather(std::span<const Examined> answers, EvidenceColumns out) override {
    for (std::size_t a = 0; a < answers.size(); ++a) {
      const auto& [start, end] = answers[a].ends;
      EmbeddingNumbers found{.length = {length(start.concept_id), length(end.concept_id)}};
      compare_with_known(end, start.concept_id, 1, found);
      compare_with_known(start, end.concept_id, 0, found);
      // The last comparison left the start aimed at the end.
      found.score = vectors_.product(aimed_.data(), vectors_.vector(end.concept_id));
      found.cosine =
          product(start.concept_id, end.concept_id) / (found.length[0] * found.length[1]);
      out.set(a, found);
    }
  }

  void illustrate(Triple triple, ScorePart& part) override {
    part.assertions = nearest_known(known_, triple);
  }

 private:
  float product(Concept one, Concept other) const {
    return vectors_.product(vectors_.vector(one), vectors_.vector(other));
  }
  float length(Concept concept_id) const {
    constexpr float tiny = 1e-12F;
    return std::sqrt(product(concept_id, concept_id) + tiny);
  }

  /// Compares the concept there with an even sample of the answers that the concept here has.
  void compare_with_known(const TripleEnd& here, Concept there, std::size_t side,
                          EmbeddingNumbers& found) {
    constexpr std::size_t most_compared = 10;
    vectors_.aim(here.concept_id, here.run.slot, aimed_.data());
    const std::size_t count = std::min(most_compared, here.run.ends.size());
    float compared = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const Concept answer = here.run.ends[i * here.run.ends.size() / count];
      if (answer == there) continue;
      const float cosine = product(answer, there) / (length(answer) * found.length[1 - side]);
      found.known_score[side] += vectors_.product(vectors_.vector(answer), aimed_.data());
      found.nearest_known[side] = std::max(found.nearest_known[side], cosine);
      found.mean_known[side] += cosine;
      ++compared;
    }
    found.known_score[side] /= std::max(compared, 1.0F);
    found.mean_known[side] /= std::max(compared, 1.0F);
  }

  const Embeddings& vectors_ = *known_.embeddings;
  std::vector<float> aimed_ = std::vector<float>(vectors_.width());
};

}  // namespace

EvidenceKind kinds::embeddings() {
  return {.name = "factors",
          .make = make_gatherer<EmbeddingGatherer>,
          .is_of_factors = true,
          .context = offsetof(EmbeddingNumbers, score) / sizeof(float)};
}

}  // namespace blendspace::predict
