#include <gtest/gtest.h>

#include <set>

#include "query/fixtures.hpp"
#include "query/session.hpp"

namespace blendspace::predict {
namespace {

class EachPredictor : public ::testing::TestWithParam<const char*> {
 protected:
  /// Calls `visit(question, list)` for some of the questions that the model has answers to.
  template <class Visit>
  void for_some_questions(Basis basis, Visit visit) const {
    const graph::Graph& graph = *session.graph;
    for (Concept named = 0; named < graph.concepts(); named += graph.concepts() / 7) {
      graph.for_each_stated_run(named, [&](const graph::Run& run) {
        const Question question =
            session.predictor.question(named, run.slot, session.model.own_source(named), 10);
        visit(question, predictor.answer({question}, basis).front());
      });
    }
  }

  const query::Session session{testing::fixture(GetParam())};
  const Predictor& predictor = *session.predictor;
};

INSTANTIATE_TEST_SUITE_P(Models, EachPredictor,
                         ::testing::Values("format-1/svd.h5", "format-2/bridged.h5",
                                           "format-2/learned.h5", "format-3/svd.h5",
                                           "format-3/learned.h5"));

TEST_P(EachPredictor, ListsScoresAndExplainsAlike) {
  for (const Basis basis : bases) {
    std::set<std::string_view> kinds;
    for_some_questions(basis, [&](const Question& question, const std::vector<Scored>& list) {
      EXPECT_TRUE(std::ranges::is_sorted(list, std::greater(), &Scored::score));
      for (const auto& [answer, score] :
           std::span(list).first(std::min<std::size_t>(3, list.size()))) {
        const Triple triple = triple_of(question.named, question.slot, answer);
        const model::Side open = model::open_side(question.slot);
        EXPECT_NEAR(predictor.score(triple, basis, open), score, 1e-3);
        double sum = 0;
        for (const ScorePart& part : predictor.explain(triple, basis, open)) {
          sum += part.contribution;
          kinds.insert(part.kind);
          for (const Triple ground : part.assertions) EXPECT_TRUE(session.graph->has(ground));
        }
        EXPECT_NEAR(sum, score, 1e-3);
      }
    });
    EXPECT_EQ(kinds.contains("factors"), basis != Basis::graph);
    EXPECT_EQ(kinds.contains("counts"), basis != Basis::factors);
  }
}

TEST_P(EachPredictor, ScoresAWholeTripleByTheMeanOfItsSides) {
  for_some_questions(Basis::all, [&](const Question& question, const std::vector<Scored>& list) {
    const Triple triple = triple_of(question.named, question.slot, list.front().item);
    const float from_start = predictor.score(triple, Basis::all, model::Side::end);
    const float from_end = predictor.score(triple, Basis::all, model::Side::start);
    EXPECT_NEAR(predictor.score(triple, Basis::all), (from_start + from_end) / 2, 1e-4);
  });
}

TEST(StoredRules, GiveATripleTheSameEvidenceFromBothEnds) {
  const query::Session session(testing::fixture("format-3/learned.h5"));
  Examiner examiner(session.predictor->known, Basis::all);
  for (Concept start = 0; start < session.graph->concepts(); start += 5) {
    session.graph->for_each_stated_run(start, [&](const graph::Run& run) {
      const Triple triple = triple_of(start, run.slot, run.ends.front());
      const Evidence one = examiner.examine(triple, model::Side::end);
      const Evidence other = examiner.examine(triple, model::Side::start);
      for (std::size_t i = 0; i < evidence_size; ++i) EXPECT_NEAR(one[i], other[i], 1e-3) << i;
    });
  }
}

}  // namespace
}  // namespace blendspace::predict
