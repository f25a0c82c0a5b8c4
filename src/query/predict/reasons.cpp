#include "query/predict/reasons.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/strings.hpp"

namespace blendspace::query {

namespace {

std::string relation_name(const model::Model& model, learned::Relation relation) {
  constexpr std::array derived_names{"(has the word)", "(ends in the word)", "(is a form of)",
                                     "(is bridged to)"};
  const learned::RelationCodes codes{static_cast<learned::Relation>(model.relations.size())};
  if (codes.is_denial(relation)) return "not " + model.relations[codes.denied_by(relation)];
  return relation < codes.stated ? model.relations[relation]
                                 : derived_names.at(relation - codes.stated);
}

LearnedRule worded(const model::Model& model, const learned::Rule& rule) {
  bool has_constants = false;
  const auto term = [&](learned::Concept concept_id) {
    const int variable = learned::Rule::variable_number(concept_id);
    has_constants |= variable < 0;
    return variable < 0 ? "'" + model.label(concept_id) + "'"
                        : std::string(1, static_cast<char>('A' + variable));
  };
  const auto clause = [&](const learned::Triple& triple) {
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

Ground ground_of(const Session& session, const learned::Triple& triple) {
  const model::Model& model = session.model;
  const learned::RelationCodes codes{static_cast<learned::Relation>(model.relations.size())};
  Ground ground{model.label(triple.start), relation_name(model, triple.relation),
                model.label(triple.end), triple.relation < codes.stated};
  const learned::Relation stated =
      codes.is_denial(triple.relation) ? codes.denied_by(triple.relation) : triple.relation;
  if (stated < codes.stated)
    ground.sources = session.graph.sources_of(
        triple.start, model::feature_slot(stated, model::Side::end), triple.end);
  return ground;
}

}  // namespace

std::vector<Reason> reasons_for(const Session& session, const Candidate& prediction, Basis basis) {
  std::vector<Reason> reasons;
  for (const learned::Part& part : learned::explain(
           session.learned.predictor(), prediction.triple(), session.learned.usable(basis))) {
    Reason& reason = reasons.emplace_back(Reason{std::string(part.kind), part.contribution});
    if (part.rule) reason.rule = worded(session.model, *part.rule);
    for (const learned::Triple& assertion : part.assertions)
      reason.grounds.push_back(ground_of(session, assertion));
    // A light denial is not in the learned graph.
    if (reason.kind == "denial" && reason.grounds.empty() && session.model.has_cells) {
      learned::Triple denial = prediction.triple();
      denial.relation =
          session.learned.predictor().knowledge().graph.codes.denial_of(denial.relation);
      reason.grounds.push_back(ground_of(session, denial));
    }
  }
  return reasons;
}

std::vector<LearnedRule> best_rules(const Session& session, Index count) {
  const learned::Predictor& predictor = session.learned.predictor();
  session.model.require_cells("--rules");
  std::vector<LearnedRule> rules;
  for (const learned::Rule& rule : learned::best_rules(predictor.knowledge(), count))
    rules.push_back(worded(session.model, rule));
  return rules;
}

}  // namespace blendspace::query
