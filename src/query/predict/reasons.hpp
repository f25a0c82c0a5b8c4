#pragma once

#include <optional>
#include <string>
#include <vector>

#include "blendspace/questions.hpp"
#include "query/predict/predict.hpp"

namespace blendspace::query {

/// The evidence in words. The contributions add up to the prediction's score.
std::vector<Reason> reasons_for(const Session& session, const Predicted& prediction, Basis basis);

/// The `count` most confident path rules, and as many with constants.
std::vector<LearnedRule> best_rules(const Session& session, Index count);

}  // namespace blendspace::query
