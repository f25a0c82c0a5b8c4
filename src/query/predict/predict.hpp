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
struct Predicted {
  Item start;
  /// -1 for a cell of a plain matrix.
  int relation;
  Item end;
  double score;
  model::Finding finding = model::Finding::unknown;
  /// The side that the question left open, if it left one.
  std::optional<model::Side> open = {};
  /// Of a learned model.
  std::optional<double> confidence = {};

  Triple triple() const {
    return {static_cast<Concept>(start), static_cast<Relation>(relation),
            static_cast<Concept>(end)};
  }
};

struct PredictOptions {
  bool only_new = false;
  /// The source that open slots are filled from.
  std::string source;
  Index top = 10;
  Basis basis = Basis::all;
};

std::vector<Predicted> predict(Session& session, const Pattern& pattern,
                               const PredictOptions& options);

/// The concepts that fit a weighted set of features: U Σ Vᵀ f.
std::vector<Scored> fitting_concepts(Session& session,
                                     std::span<const std::pair<Pattern, double>> features,
                                     const PredictOptions& options);

}  // namespace blendspace::query
