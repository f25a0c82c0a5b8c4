#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "query/session.hpp"

namespace blendspace::query {

/// Three slots as the user wrote them. `_`, `?` or nothing leaves one open, unless it is a label.
using Pattern = std::array<std::string, 3>;

/// An assertion or a cell that has been scored.
struct Candidate {
  Item start;
  /// -1 for a cell of a plain matrix.
  int relation;
  Item end;
  double score;
  /// The weight that the sources give it: negative for a denial, and 0 if it is new.
  double known_weight = 0;
  /// Of a learned model.
  std::optional<double> confidence = {};

  learned::Triple triple() const {
    return {static_cast<learned::Concept>(start), static_cast<learned::Relation>(relation),
            static_cast<learned::Concept>(end)};
  }
};

struct PredictOptions {
  bool only_new = false;
  /// The source that open slots are filled from.
  std::string source;
  Index top = 10;
  Basis basis = Basis::all;
};

std::vector<Candidate> predict(Session& session, const Pattern& pattern,
                               const PredictOptions& options);

/// The concepts that fit a weighted set of features: U Σ Vᵀ f.
std::vector<Scored> fitting_concepts(Session& session,
                                     std::span<const std::pair<Pattern, double>> features,
                                     const PredictOptions& options);

/// A known assertion that speaks for a prediction, with a weight among the others.
struct Support {
  Candidate assertion;
  std::vector<std::string> sources;
};

/// For a model that has not learned: the same assertion about similar concepts, and the best path
/// of assertions between its ends.
std::vector<Support> explain(Session& session, const Candidate& prediction);

}  // namespace blendspace::query
