#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "blendspace/questions.hpp"
#include "query/session.hpp"

/// Several conditions at once, answered from what is known and what is predicted together.
namespace blendspace::query {

inline constexpr std::size_t most_conditions = 8;
inline constexpr std::size_t most_variables = 6;

/// One end of a condition: a variable by its position, or else a concept.
struct Operand {
  int variable = -1;
  Concept constant = no_concept;
};

struct Condition {
  Operand start;
  Relation relation;
  Operand end;
  bool is_negated;
};

struct Conjunction {
  /// Without their `?`, in the order in which they first appear.
  std::vector<std::string> variables;
  std::vector<Condition> conditions;
};

/// @throws Error that names the place in the text.
Conjunction parse_conditions(Session& session, std::string_view text);

/// The best solution for each of `top` concepts of the first variable: those that the sources alone
/// give, and then the others, each by falling confidence.
std::vector<Solution> solve(Session& session, const Conjunction& asked, Index top);

}  // namespace blendspace::query
