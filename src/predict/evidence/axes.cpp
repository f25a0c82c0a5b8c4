#include "core/sorted.hpp"
#include "predict/evidence/kind.hpp"

namespace blendspace::predict {
namespace {

/// What the blend says to a ranker that has learned, by cosines on its first axes.
struct AxisNumbers {
  float cosine;
  /// Of the other end with each end's known answers.
  std::array<float, 2> nearest_known;
  std::array<float, 2> mean_known;
};
static_assert(width_of<AxisNumbers> == widths::axes);

constexpr std::size_t most_answers_on_axes = 4;

class AxisGatherer final : public Gatherer {
 public:
  using Gatherer::Gatherer;

  void gather(std::span<const Examined> answers, EvidenceColumns out) override {
    const BlendAxes::Direction named = known_.axes->of(named_);
    const std::size_t here = named_side();
    place(known_.graph.run(named_, slot_), of_named_);
    for (const Examined& each : answers) {
      known_.axes->prefetch(each.answer);
      for_each_spaced(each.ends[1 - here].run.ends, most_answers_on_axes,
                      [&](Concept end) { known_.axes->prefetch(end); });
    }
    for (std::size_t a = 0; a < answers.size(); ++a) {
      const BlendAxes::Direction answer = known_.axes->of(answers[a].answer);
      AxisNumbers found{cosine_of(named, answer)};
      compare(of_named_, answers[a].answer, answer, here, found);
      place(answers[a].ends[1 - here].run, of_answer_);
      compare(of_answer_, named_, named, 1 - here, found);
      out.set(a, found);
    }
  }

  void illustrate(Triple triple, ScorePart& part) override {
    part.assertions = nearest_known(known_, triple, [&](Concept one, Concept other) {
      return cosine_of(known_.axes->of(one), known_.axes->of(other));
    });
  }

 private:
  using Placed = std::vector<std::pair<Concept, BlendAxes::Direction>>;

  void place(const graph::Run& run, Placed& placed) const {
    placed.clear();
    for_each_spaced(run.ends, most_answers_on_axes,
                    [&](Concept end) { placed.emplace_back(end, known_.axes->of(end)); });
  }

  static void compare(const Placed& known, Concept there, const BlendAxes::Direction& direction,
                      std::size_t side, AxisNumbers& found) {
    float compared = 0;
    for (const auto& [answer, its_direction] : known) {
      if (answer == there) continue;
      const float cosine = cosine_of(its_direction, direction);
      found.nearest_known[side] = std::max(found.nearest_known[side], cosine);
      found.mean_known[side] += cosine;
      ++compared;
    }
    found.mean_known[side] /= std::max(compared, 1.0F);
  }

  Placed of_named_;
  Placed of_answer_;
};

}  // namespace

EvidenceKind kinds::axes() {
  return {.name = "blend",
          .make = make_gatherer<AxisGatherer>,
          .is_of_factors = true,
          .applies = [](const Knowledge& known) { return known.axes != nullptr; }};
}

}  // namespace blendspace::predict
