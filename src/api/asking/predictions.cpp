
#include "api/asking/state.hpp"
#include "query/conditions/conditions.hpp"
#include "query/predict/predict.hpp"
#include "query/space/concepts.hpp"

namespace blendspace {
namespace {

Prediction worded(const query::Session& session, const query::Predicted& found) {
  return {session.label(found.start),
          found.relation < 0 ? "" : session.model.relations[found.relation],
          model::readable(session.label(found.end)),
          found.score,
          found.finding != model::Finding::unknown,
          found.finding == model::Finding::denied,
          found.confidence};
}

void add_explanation(query::Session& session, const query::Predicted& found, query::Basis basis,
                     Prediction& prediction) {
  prediction.evidence = reasons_for(session, found, basis);
  for (const Reason& reason : prediction.evidence) {
    for (const Ground& ground : reason.grounds) {
      if (ground.is_asserted && reason.contribution > 0)
        prediction.support.emplace_back(ground).score = reason.contribution;
    }
  }
}

}  // namespace

Answer<Prediction> Model::ask(const PredictQuestion& question) const {
  const query::PredictOptions options{question.only_new, question.source, checked_top(question.top),
                                      query::basis_named(question.evidence)};
  return state_->answer(state_->seeing_given([&](query::Session& session) {
    std::vector<Prediction> predictions;
    for (const query::Predicted& found :
         query::predict(session, {question.start, question.relation, question.end}, options)) {
      Prediction& prediction = predictions.emplace_back(worded(session, found));
      if (question.explain) add_explanation(session, found, options.basis, prediction);
    }
    return predictions;
  }));
}

Answer<Solution> Model::ask(const ConditionsQuestion& question) const {
  return state_->answer(state_->seeing_given([&](query::Session& session) {
    return query::solve(session, query::parse_conditions(session, question.text),
                        checked_top(question.top));
  }));
}

Answer<KnownAssertion> Model::ask(const KnownQuestion& question) const {
  return state_->answer([&](query::Session& session) {
    return query::known_of(session, question.concept_label, checked_top(question.top));
  });
}

Answer<Match> Model::ask(const FeatureQuestion& question) const {
  if (question.features.empty()) fail<UsageError>("give at least one feature");
  if (state_->given)
    fail<UsageError>("features are fitted to the stored concepts alone; leave out what is given");
  std::vector<std::pair<query::Pattern, double>> features;
  features.reserve(question.features.size());
  for (const auto& [start, relation, end, weight] : question.features)
    features.emplace_back(query::Pattern{start, relation, end}, weight);
  return state_->answer([&](query::Session& session) {
    return labelled(session.model, fitting_concepts(session, features,
                                                    {question.only_new, question.source,
                                                     checked_top(question.top)}));
  });
}

Answer<LearnedRule> Model::ask(const RulesQuestion& question) const {
  return state_->answer([&](query::Session& session) {
    return query::best_rules(session, checked_top(question.top));
  });
}

}  // namespace blendspace
