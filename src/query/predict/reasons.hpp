#pragma once

#include <optional>
#include <string>
#include <vector>

#include "learned/explanation.hpp"
#include "query/predict/predict.hpp"

namespace blendspace::query {

/// A learned model's evidence and rules, in words.

/// An assertion of the sources, or a link that follows from labels or a bridge.
struct Ground {
  std::string start;
  /// With `not` before it for a denial.
  std::string relation;
  std::string end;
  /// False for a denial and for a derived link.
  bool is_asserted;
  /// None for a derived link.
  std::vector<std::string> sources;
};

struct WordedRule {
  /// Such as `A IsA C, if A IsA B and B IsA C`.
  std::string text;
  std::string relation;
  bool has_constants;
  double confidence;
  double right;
  double reached;
};

struct Reason {
  std::string kind;
  double contribution;
  std::optional<WordedRule> rule;
  std::vector<Ground> grounds;
};

/// The contributions add up to the prediction's score.
std::vector<Reason> reasons_for(const Session& session, const Prediction& prediction, Basis basis);

/// The `count` most confident path rules, and as many with constants.
std::vector<WordedRule> best_rules(const Session& session, Index count);

}  // namespace blendspace::query
