#include "query/space/concepts.hpp"
#include "api/asking/state.hpp"

namespace blendspace {
namespace {

query::NeighbourQuery likeness_of(const SimilarQuestion& question) {
  return {question.concepts,  question.unlike,           question.source, question.kind,
          question.senses_of, checked_top(question.top), question.ranking};
}

}  // namespace

Answer<Match> Model::ask(const SimilarQuestion& question) const {
  if (state_->given)
    return state_->answer(state_->seeing_given([&](query::Session& session) {
      std::vector<Match> matches;
      for (const auto& [item, score] : query::similar_with_given(session, likeness_of(question)))
        matches.push_back({session.label(item), score});
      return matches;
    }));
  return state_->answer([&](query::Session& session) {
    const query::NeighbourQuery likeness = likeness_of(question);
    return labelled(session.model, question.senses_of.empty()
                                       ? nearest(session.space, query::similar(session, likeness))
                                       : fitting_senses(session, likeness));
  });
}

std::vector<Answer<Match>> Model::ask(const std::vector<SimilarQuestion>& questions) const {
  // More would gain no speed, and their products would leave the cache.
  constexpr std::size_t most_together = 256;
  query::Session session(state_->opened);
  std::vector<Answer<Match>> answers(questions.size());
  std::vector<query::Search> searches;
  std::vector<Answer<Match>*> waiting;
  for (std::size_t q = 0; q < questions.size(); ++q) {
    try {
      if (state_->given || state_->among) {
        answers[q] = ask(questions[q]);
        session.warnings = answers[q].warnings;
      } else if (questions[q].senses_of.empty()) {
        searches.push_back(query::similar(session, likeness_of(questions[q])));
        waiting.push_back(&answers[q]);
      } else {
        answers[q].results =
            labelled(session.model, fitting_senses(session, likeness_of(questions[q])));
      }
    } catch (const Damaged&) {
      throw;
    } catch (const Error& error) {
      answers[q].error = error.what();
    }
    answers[q].warnings = std::exchange(session.warnings, {});
    if (searches.size() < most_together && q + 1 < questions.size()) continue;

    const auto found = nearest(session.space, searches);
    for (std::size_t s = 0; s < found.size(); ++s)
      waiting[s]->results = labelled(session.model, found[s]);
    searches.clear();
    waiting.clear();
  }
  return answers;
}

Answer<Match> Model::ask(const RelatedQuestion& question) const {
  return state_->answer([&](query::Session& session) {
    return labelled(session.model,
                    query::related(session, {question.concepts, question.unlike, question.source,
                                             question.kind, "", checked_top(question.top)}));
  });
}

Answer<Match> Model::ask(const AnalogyQuestion& question) const {
  return state_->answer([&](query::Session& session) {
    return labelled(session.model,
                    query::analogy(session, {question.a, question.b, question.c}, question.source,
                                   checked_top(question.top), question.ranking));
  });
}

Answer<AxisEnds> Model::ask(const AxesQuestion& question) const {
  if (question.count && question.count < 1) fail<UsageError>("count must be at least 1");
  if (question.documents && question.documents < 0)
    fail<UsageError>("documents must be at least 0");
  checked_top(question.top);
  return state_->answer([&](query::Session& session) {
    const model::StoredModel& model = session.model;
    std::vector<AxisEnds> all;
    for (const query::AxisItems& axis : query::axes(session, question))
      all.push_back({axis.value, labelled(model, axis.high), labelled(model, axis.low),
                     labelled(model, axis.documents), axis.coherence, axis.phrases});
    return all;
  });
}

}  // namespace blendspace
