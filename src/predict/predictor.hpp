#pragma once

#include <array>
#include <optional>
#include <vector>

#include "predict/confidence.hpp"
#include "predict/examiner.hpp"
#include "predict/ranker.hpp"

namespace blendspace::predict {

/// What turns evidence into scores and confidences. These stay the same when the graph changes.
struct Rankers {
  static Rankers load(const model::File& file);
  /// Those of a model that has not learned, which give no confidence.
  static Rankers fixed() { return {Ranker::fixed(Basis::all), Ranker::fixed(Basis::graph)}; }

  const Ranker& ranker(Basis basis) const {
    return basis == Basis::graph ? graph_ranker : full_ranker;
  }

  double confidence(const Verdict& verdict, Basis basis) const {
    const auto b = static_cast<std::size_t>(basis);
    return curves[b].points.empty() ? calibrations[b].confidence(verdict)
                                    : curves[b].at(verdict.score, verdict.standing);
  }

  /// Both are empty in a slim copy.
  Ranker full_ranker;
  Ranker graph_ranker;
  /// For each basis. A model that was calibrated on judged assertions has no curves.
  std::array<Calibration, bases.size()> calibrations = {};
  std::array<ConfidenceCurve, bases.size()> curves = {};
};

/// A concept that stands for a phrase, with its share.
struct StandIn {
  Concept concept_id;
  float share;
};

/// An assertion as it was written. An end that the model has is its own last stand-in.
struct Wording {
  std::vector<StandIn> starts;
  Relation relation;
  std::vector<StandIn> ends;
  /// How many of the two ends the model lacks.
  int lacking = 0;
};

/// Scores assertions and answers questions, for any model of assertions. Immutable, so that many
/// threads may ask at once.
///
/// A model that has not learned draws on the named end of a question more than on its answers, so
/// there a score depends on the side that is `open`. With neither open, it is the mean of the two.
class Predictor {
 public:
  Predictor(const Knowledge& knowledge, Rankers its_rankers)
      : known(knowledge), rankers(std::move(its_rankers)) {}

  /// For each question its whole shortlist, best first. Nothing that a source denies is on it.
  std::vector<std::vector<Scored>> answer(std::vector<Question> questions, Basis basis) const;
  /// With the same side open, the score that `answer` gives the triple.
  float score(Triple triple, Basis basis, std::optional<model::Side> open = {}) const;
  /// The parts add up to that score. `counts` is the score with no other evidence, and each other
  /// part is its kind's Shapley value: what it adds, averaged over all orders of adding the kinds.
  std::vector<ScorePart> explain(Triple triple, Basis basis, std::optional<model::Side> open) const;
  /// The odds of the stand-ins that it knows are averaged by their shares. The score is NaN if
  /// there are none.
  Verdict assess(const Wording& wording, Basis basis) const;
  /// Of a model that has learned.
  double confidence(Triple triple, float score, Basis basis) const;

  const Knowledge known;
  const Rankers rankers;

 private:
  /// The sides from which a triple's score is averaged.
  std::vector<model::Side> sides_of(Triple triple, std::optional<model::Side> open) const;
  float factor_score(Triple triple, std::span<const model::Side> sides) const;
  Verdict verdict_on(Triple triple, float score, Basis basis) const;
  template <class Use>
  auto with_examiner(Basis basis, Use use) const {
    return examiners_[static_cast<std::size_t>(basis)].with([&] { return Examiner(known, basis); },
                                                            use);
  }

  std::array<Pool<Examiner>, bases.size()> examiners_;
};

}  // namespace blendspace::predict
