#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "predict/knowledge.hpp"

namespace blendspace::predict {

/// A rule as it is shown: `head` holds if all of `body` does. A concept that is a variable is given
/// as `variable(n)`.
struct Rule {
  static constexpr Concept variable(std::size_t number) {
    return no_concept - 1 - static_cast<Concept>(number);
  }
  /// -1 for a constant.
  static constexpr int variable_number(Concept concept_id) {
    return concept_id >= variable(longest_path) ? static_cast<int>(variable(0) - concept_id) : -1;
  }
  static Rule of_path(const Rules& rules, Relation relation, const Body& body,
                      const PathRecord& record);
  /// The rule belongs to `run`, which leaves `owner`.
  static Rule of_constant(Concept owner, const graph::Run& run, const ConstantRule& rule);

  Triple head = {};
  std::vector<Triple> body = {};
  /// How often it applied, and how often it was right. Where it was tried on a sample, these are
  /// scaled up to the whole.
  double reached = 0;
  double right = 0;
  /// With `assumed_failures` more than were seen.
  double confidence = 0;
  bool is_sampled = false;
};

/// The `count` most confident stored path rules and as many with constants, the most confident
/// first.
std::vector<Rule> best_rules(const Knowledge& known, Index count);

/// What is said of a concept in other words than an assertion's.
struct Remark {
  Concept about;
  /// Such as "(is described with)".
  std::string predicate;
  /// A text, or if that is empty another concept.
  std::string text;
  Concept other = no_concept;
};

/// What one kind of evidence added to a score.
struct ScorePart {
  /// An `EvidenceKind`'s name, or denial.
  std::string_view kind;
  double contribution = 0;
  /// The strongest case of its kind: the assertions, and the rule that they meet if there is one.
  std::vector<Triple> assertions = {};
  std::optional<Rule> rule = {};
  std::vector<Remark> remarks = {};
};

/// Keeps the few assertions of the highest merit.
class StrongestCases {
 public:
  void offer(Triple assertion, double merit) { offered_.emplace_back(-merit, assertion); }
  std::vector<Triple> take();

 private:
  std::vector<std::pair<double, Triple>> offered_;
};

/// Calls `visit(here, slot, there)` from each end of a triple.
template <class Visit>
void from_both_ends(Triple triple, Visit visit) {
  visit(triple.start, forwards(triple.relation), triple.end);
  visit(triple.end, backwards(triple.relation), triple.start);
}

/// The known answers on either side that the factors put nearest to this one.
std::vector<Triple> nearest_known(const Knowledge& known, Triple triple);
/// The same by other vectors.
std::vector<Triple> nearest_known(const Knowledge& known, Triple triple,
                                  const std::function<float(Concept, Concept)>& cosine);

/// Calls `visit` for each path between the triple's ends.
void for_each_path_of(const Knowledge& known, Triple triple,
                      const std::function<void(const Path&)>& visit);
std::vector<Triple> assertions_on(const Path& path, Concept end);

}  // namespace blendspace::predict
