#include "predict/quality.hpp"
#include "query/predict/predict.hpp"
#include "report/parts.hpp"

namespace blendspace::report {

Json what_was_learned(const query::Session& session) {
  constexpr Index listed_rules = 8;
  const model::StoredModel& model = session.model;
  Json found{{"is_judged", !model.recipe.learning.judged.empty()},
             {"is_estimated", model.description.figures.contains("completeness")},
             {"rules", Json::array()},
             {"reliability", Json::array()},
             {"relations", Json::array()}};
  const std::map<std::string, double>& figures = model.description.figures;
  if (const auto doubt = query::doubt_about_confidence(figures)) {
    found["doubt"] = *doubt;
  } else if (figures.contains("completeness") && figures.at("completeness_known") != 0) {
    found["completeness"] = {figures.at("completeness"), figures.at("completeness_low"),
                             figures.at("completeness_high")};
  }
  // A slim copy has no rules.
  if (model.file.has(model::schema::learned::path_starts)) {
    for (const LearnedRule& rule : query::best_rules(session, listed_rules))
      found["rules"].push_back({rule.text, rule.confidence, std::llround(rule.right),
                                std::llround(rule.reached), rule.is_sampled});
  }
  const predict::Quality quality = predict::Quality::load(model.file);
  for (const auto& [weight, confidences, truths] : quality.reliability) {
    if (weight > 0) found["reliability"].push_back({confidences / weight, truths / weight});
  }
  for (std::size_t r = 0; r < quality.relations.size(); ++r) {
    const auto [questions, reciprocal_ranks] = quality.relations[r];
    if (questions > 0)
      found["relations"].push_back(
          {shortened(model.relations.at(r)), questions, reciprocal_ranks / questions});
  }
  return found;
}

}  // namespace blendspace::report
