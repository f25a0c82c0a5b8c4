#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "predict/predictor.hpp"

namespace blendspace::learned {

/// A rule: `head` holds if all of `body` does. A concept that is a variable is given as
/// `variable(n)`.
struct Rule {
  static constexpr Concept variable(std::size_t number) {
    return no_concept - 1 - static_cast<Concept>(number);
  }
  /// -1 for a constant.
  static constexpr int variable_number(Concept concept_id) {
    return concept_id >= variable(longest_path) ? static_cast<int>(variable(0) - concept_id) : -1;
  }

  Triple head;
  std::vector<Triple> body;
  /// How often it applied, and how often it was right. Where it was tried on a sample, these are
  /// scaled up to the whole.
  double reached;
  double right;
  /// With `doubt` more failures than were seen.
  double confidence;
  bool is_sampled;
};

/// The `count` most confident path rules and as many with constants, the most confident first.
std::vector<Rule> best_rules(Knowledge known, Index count);

/// What one kind of evidence added to a score.
struct Part {
  /// counts, factors, paths, constants, analogues, neighbours, or denial.
  std::string_view kind;
  double contribution;
  /// The strongest case of its kind: the assertions, and the rule that they meet if there is one.
  std::vector<Triple> assertions;
  std::optional<Rule> rule;
};

/// The parts add up to the triple's score. `counts` is the score with no other evidence, and each
/// other part is its Shapley value: what it adds, averaged over all orders of adding the kinds.
std::vector<Part> explain(const Predictor& predictor, Triple triple, Basis basis);

}  // namespace blendspace::learned
