#include "query/predict/predict.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/strings.hpp"

namespace blendspace::query {

namespace {

std::string relation_name(const model::StoredModel& model, Relation relation) {
  constexpr std::array derived_names{"(has the word)", "(ends in the word)", "(is a form of)",
                                     "(is bridged to)"};
  const RelationCodes codes = graph::codes_of(model);
  if (codes.is_denial(relation)) return "not " + model.relations[codes.denied_by(relation)];
  return relation < codes.stated ? model.relations[relation]
                                 : derived_names.at(relation - codes.stated);
}

LearnedRule worded(const Session& session, const predict::Rule& rule) {
  const model::StoredModel& model = session.model;
  bool has_constants = false;
  const auto term = [&](Concept concept_id) {
    const int variable = predict::Rule::variable_number(concept_id);
    has_constants |= variable < 0;
    return variable < 0 ? "'" + session.label(concept_id) + "'"
                        : std::string(1, static_cast<char>('A' + variable));
  };
  const auto clause = [&](const Triple& triple) {
    return fmt::format("{} {} {}", term(triple.start), relation_name(model, triple.relation),
                       term(triple.end));
  };
  std::vector<std::string> body;
  std::ranges::transform(rule.body, std::back_inserter(body), clause);
  const std::string text = clause(rule.head) + ", if " + join(body, " and ");
  return {text,           model.relations[rule.head.relation],
          has_constants,  rule.confidence,
          rule.right,     rule.reached,
          rule.is_sampled};
}

/// Where the model was built with --keep-text, the first description of each end.
void add_kept_texts(const Session& session, const Predicted& prediction, Reason& reason) {
  for (const Item end : {prediction.start, prediction.end}) {
    const std::string label = session.label(end);
    const auto bags = session.model.values_of(model::schema::descriptions, label);
    if (const std::string_view kept = bags.empty() ? "" : text::kept_text_in(bags.front());
        !kept.empty())
      reason.grounds.push_back({label, "(is described as)", std::string(kept), false});
  }
}

}  // namespace

Ground ground_of(const Session& session, const Triple& triple) {
  const model::StoredModel& model = session.model;
  const RelationCodes codes = graph::codes_of(model);
  Ground ground{session.label(triple.start), relation_name(model, triple.relation),
                session.label(triple.end), triple.relation < codes.stated};
  if (codes.is_derived(triple.relation)) return ground;
  if (session.given && session.given->states(triple)) {
    ground.sources = {"given"};
    return ground;
  }
  const bool denies = codes.is_denial(triple.relation);
  graph::Parties parties = session.statements.parties(
      {triple.start, denies ? codes.denied_by(triple.relation) : triple.relation, triple.end});
  ground.sources = std::move(denies ? parties.denying : parties.asserting);
  return ground;
}

std::vector<Reason> reasons_for(const Session& session, const Predicted& prediction, Basis basis) {
  std::vector<Reason> reasons;
  if (prediction.relation < 0) return reasons;
  double rest = prediction.score;
  for (const predict::ScorePart& part : session.predictor->explain(
           prediction.triple(), session.predictor.usable(basis), prediction.open)) {
    Reason& reason = reasons.emplace_back(Reason{std::string(part.kind), part.contribution});
    if (part.rule) reason.rule = worded(session, *part.rule);
    for (const auto& [about, predicate, text, other] : part.remarks)
      reason.grounds.push_back(
          {session.label(about), predicate, text.empty() ? session.label(other) : text, false});
    if (part.kind == "text") add_kept_texts(session, prediction, reason);
    for (const Triple& assertion : part.assertions)
      reason.grounds.push_back(ground_of(session, assertion));
    rest -= part.contribution;
  }
  // What is left was borrowed from the concepts within a phrase.
  constexpr double rounding = 1e-4;
  if (!prediction.open && !session.predictor.is_learned() && std::abs(rest) > rounding)
    reasons.push_back({"words", rest});
  return reasons;
}

std::vector<LearnedRule> best_rules(const Session& session, Index count) {
  const predict::Predictor& predictor = session.predictor.learned();
  session.model.require_cells("--rules");
  std::vector<LearnedRule> rules;
  for (const predict::Rule& rule : predict::best_rules(predictor.known, count))
    rules.push_back(worded(session, rule));
  return rules;
}

}  // namespace blendspace::query
