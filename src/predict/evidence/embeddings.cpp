#include <algorithm>
#include <cmath>
#include <cstddef>

#include "core/simd.hpp"
#include "core/sorted.hpp"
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
    const std::size_t here = named_side();
    take_up(named_, known_.graph.run(named_, slot_), ends_[here]);
    for (std::size_t a = 0; a < answers.size(); ++a) {
      take_up(answers[a].answer, answers[a].ends[1 - here].run, ends_[1 - here]);
      EmbeddingNumbers found{.length = {ends_[0].own.length, ends_[1].own.length}};
      simd::dispatch([&](auto lanes) {
        compare_with_known(lanes, 0, found);
        compare_with_known(lanes, 1, found);
        found.score = simd::dot(lanes, ends_[0].aimed.data(), ends_[1].own.vector, width_);
        found.cosine = simd::dot(lanes, ends_[0].own.vector, ends_[1].own.vector, width_) /
                       (found.length[0] * found.length[1]);
      });
      out.set(a, found);
    }
  }

  void illustrate(Triple triple, ScorePart& part) override {
    part.assertions = nearest_known(known_, triple);
  }

 private:
  struct Embedded {
    Concept concept_id;
    const float* vector;
    float length = 0;
    /// Of a known answer.
    float score = 0;
  };
  struct End {
    Embedded own;
    std::vector<float> aimed;
    /// An even sample of its answers.
    std::vector<Embedded> known;
  };

  void take_up(Concept concept_id, const graph::Run& run, End& end) const {
    constexpr std::size_t most_compared = 10;
    constexpr float tiny = 1e-12F;
    end.own = {concept_id, vectors_.vector(concept_id)};
    end.known.clear();
    for_each_spaced(run.ends, most_compared, [&](Concept answer) {
      __builtin_prefetch(end.known.emplace_back(Embedded{answer, vectors_.vector(answer)}).vector);
    });
    end.aimed.resize(width_);
    vectors_.aim(concept_id, run.slot, end.aimed.data());
    simd::dispatch([&](auto lanes) {
      const auto measure = [&](Embedded& each) {
        each.length = std::sqrt(simd::dot(lanes, each.vector, each.vector, width_) + tiny);
        each.score = simd::dot(lanes, each.vector, end.aimed.data(), width_);
      };
      measure(end.own);
      std::ranges::for_each(end.known, measure);
    });
  }

  /// Compares the other end with the known answers of the end on this side.
  template <class Width>
  void compare_with_known(Width lanes, std::size_t side, EmbeddingNumbers& found) const {
    const Embedded& there = ends_[1 - side].own;
    float compared = 0;
    for (const Embedded& answer : ends_[side].known) {
      if (answer.concept_id == there.concept_id) continue;
      const float cosine =
          simd::dot(lanes, answer.vector, there.vector, width_) / (answer.length * there.length);
      found.known_score[side] += answer.score;
      found.nearest_known[side] = std::max(found.nearest_known[side], cosine);
      found.mean_known[side] += cosine;
      ++compared;
    }
    found.known_score[side] /= std::max(compared, 1.0F);
    found.mean_known[side] /= std::max(compared, 1.0F);
  }

  const Embeddings& vectors_ = *known_.embeddings;
  std::size_t width_ = vectors_.width();
  /// The start first.
  std::array<End, 2> ends_{};
};

}  // namespace

EvidenceKind kinds::embeddings() {
  return {.name = "factors",
          .make = make_gatherer<EmbeddingGatherer>,
          .is_of_factors = true,
          .context = offsetof(EmbeddingNumbers, score) / sizeof(float)};
}

}  // namespace blendspace::predict
