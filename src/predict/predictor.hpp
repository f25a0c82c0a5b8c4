#pragma once

#include <array>
#include <optional>
#include <vector>

#include "predict/confidence.hpp"
#include "predict/ranker.hpp"
#include "predict/shortlist.hpp"

namespace blendspace::learned {

/// The fitted parts, which stay the same when the graph changes.
struct Judgement {
  static Judgement load(const model::File& file);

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

/// An assertion as it was written. An end that the model has is its own single stand-in.
struct Wording {
  std::vector<StandIn> starts;
  Relation relation;
  std::vector<StandIn> ends;
  /// How many of the two ends the model lacks.
  int lacking = 0;
};

/// Scores assertions and answers questions. Immutable, so that many threads may ask at once.
class Predictor {
 public:
  /// From a learned model or its slim copy, which has `relations` relations.
  Predictor(const model::File& file, Relation relations);
  /// From the parts of a model that is being learned.
  Predictor(Knowledge known, Judgement judgement);

  /// False for a slim copy, which can only answer on `Basis::factors`.
  bool has_graph() const { return graph_.has_value(); }
  Knowledge knowledge() const { return {graph_.value(), rules_.value(), factors_}; }
  /// Whether any assertion names the concept.
  bool knows(Index row) const {
    return row >= 0 && row < factors_.concepts() && factors_.has_vector(static_cast<Concept>(row));
  }

  /// For each question its whole shortlist, best first. Nothing that a source denies is on it.
  std::vector<std::vector<Scored>> answer(std::vector<Question> questions, Basis basis) const;
  /// The score that `answer` gives the same triple.
  float score(Triple triple, Basis basis) const;
  /// The odds of the stand-ins that it knows are averaged by their shares. The score is NaN if
  /// there are none.
  Verdict assess(const Wording& wording, Basis basis) const;
  double confidence(Triple triple, float score, Basis basis) const;

  const Judgement& judgement() const { return judgement_; }
  const Factors& factors() const { return factors_; }

 private:
  Verdict verdict_on(Triple triple, float score, Basis basis) const;
  Factors factors_;
  std::optional<Graph> graph_;
  std::optional<Rules> rules_;
  Judgement judgement_;
};

/// Narrows a question to what can be an answer at all: no denial, no concept without assertions,
/// and the named concept itself only where the relation has loops.
Question with_possible_answers(Question question, const Factors& factors, const Graph* graph);

}  // namespace blendspace::learned
