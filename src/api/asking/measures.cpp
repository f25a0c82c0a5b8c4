#include <algorithm>
#include <optional>

#include "api/asking/state.hpp"
#include "evaluate/knowledge.hpp"
#include "evaluate/new_items.hpp"
#include "evaluate/text.hpp"

namespace blendspace {
namespace {

query::Basis basis_of(const query::Session& session, const std::string& evidence) {
  return session.predictor.usable(query::basis_named(evidence));
}

}  // namespace

Evaluation Model::evaluate(const SimilarityTest& test) const {
  return state_->reading([&](query::Session& session) {
    return Evaluation{blendspace::evaluate::similarity(session, test.path, test.ranking)};
  });
}

Evaluation Model::evaluate(const RatingsTest& test) const {
  return state_->reading([&](query::Session& session) {
    return Evaluation{
        blendspace::evaluate::ratings(session, test.path, basis_of(session, test.evidence))};
  });
}

Evaluation Model::evaluate(const LinksTest& test) const {
  return state_->reading(state_->seeing_given([&](query::Session& session) {
    blendspace::evaluate::LinkTest links{
        blendspace::evaluate::read_triples(test.path), {}, basis_of(session, test.evidence)};
    for (const std::string& path : test.known)
      std::ranges::move(blendspace::evaluate::read_triples(path), std::back_inserter(links.known));
    std::optional<query::Session> other;
    if (test.against != nullptr)
      links.against = &other.emplace(test.against->state_->opened, test.against->state_->given);
    if (other && session.among)
      other->among = std::make_shared<const query::AnswerSet>(*other, state_->filter);
    return blendspace::evaluate::links(session, links);
  }));
}

Evaluation Model::evaluate(const TranslationsTest& test) const {
  return state_->reading([&](query::Session& session) {
    return Evaluation{blendspace::evaluate::translations(session, test.path)};
  });
}

Evaluation Model::evaluate(const LabelledTest& test) const {
  return state_->reading([&](query::Session& session) {
    return Evaluation{blendspace::evaluate::labelled(session, test.path, test.dev,
                                                     basis_of(session, test.evidence))};
  });
}

Evaluation Model::evaluate(const QueriesTest& test) const {
  return state_->reading([&](query::Session& session) {
    return Evaluation{blendspace::evaluate::retrieval(session, test.path, test.qrels,
                                                      {query::ranking_named(test.ranking)})};
  });
}

Evaluation Model::evaluate(const HeldOutTest& test) const {
  return state_->reading([&](query::Session& session) {
    return Evaluation{blendspace::evaluate::perplexity(
        session, blendspace::evaluate::reading_like(session, test.documents))};
  });
}

Evaluation Model::evaluate(const CategoriesTest& test) const {
  if (test.level && test.level < 1) fail<UsageError>("level must be at least 1");
  return state_->reading([&](query::Session& session) {
    return Evaluation{blendspace::evaluate::classification(
        session, blendspace::evaluate::reading_like(session, test.documents), test.level,
        test.first_label)};
  });
}

}  // namespace blendspace
