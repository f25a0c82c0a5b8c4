#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <functional>
#include <latch>
#include <string>
#include <thread>
#include <vector>

#include "blendspace/blendspace.hpp"
#include "query/fixtures.hpp"

namespace blendspace {
namespace {

using Question = std::function<std::string(const Model&)>;

std::string shown(const Match& match) { return fmt::format("{} {}", match.label, match.score); }
std::string shown(const Prediction& found) {
  return fmt::format("{} {} {} {} {}", found.start, found.relation, found.end, found.score,
                     found.support.size());
}
std::string shown(const AxisEnds& ends) { return shown(ends.positive.at(0)); }
std::string shown(const PlacedItem& item) { return fmt::format("{}", fmt::join(item.vector, " ")); }
std::string shown(const CategoryWeight& category) {
  return fmt::format("{} {}", category.id, category.weight);
}
std::string shown(const LearnedRule& rule) { return rule.text; }

/// All of the answer as text, with every digit of its scores.
template <class Asked>
Question asking(Asked asked) {
  return [asked](const Model& model) {
    const auto answer = model.ask(asked);
    std::string text = fmt::format("{}", fmt::join(answer.warnings, "\n"));
    EXPECT_FALSE(answer.results.empty());
    for (const auto& result : answer.results) text += shown(result) + "\n";
    return text;
  };
}

/// Each round opens the model afresh, since what is made on first use is where threads meet.
void expect_threads_to_agree(const std::string& name, const std::vector<Question>& questions) {
  constexpr std::size_t threads = 8;
  const Model alone(testing::fixture(name));
  std::vector<std::string> expected;
  expected.reserve(questions.size());
  for (const Question& question : questions) expected.push_back(question(alone));

  for (int round = 0; round < 5; ++round) {
    const Model shared(testing::fixture(name));
    std::latch start(threads);
    std::vector<std::jthread> askers;
    for (std::size_t t = 0; t < threads; ++t) {
      askers.emplace_back([&, t] {
        start.arrive_and_wait();
        for (std::size_t i = 0; i < 2 * questions.size(); ++i) {
          const std::size_t q = (i + t / 2 + round) % questions.size();
          EXPECT_EQ(questions[q](shared), expected[q]) << name << ", question " << q;
        }
      });
    }
  }
}

}  // namespace

TEST(Threads, AgreeOnKnowledge) {
  const std::string test = testing::project_root() / "jobs/samples/common-sense.tsv";
  for (const char* name : {"format-1/svd.h5", "format-3/svd.h5"}) {
    expect_threads_to_agree(
        name,
        {asking(SimilarQuestion{{"Dogs", "cat"}}),
         asking(SimilarQuestion{.concepts = {"dog"}, .kind = "feature"}),
         asking(RelatedQuestion{{"bird"}}), asking(AnalogyQuestion{"dog", "bark", "cat"}),
         asking(PredictQuestion{"finch", "_", "_", true, true}),
         asking(PredictQuestion{"_", "IsA", "bird"}), asking(PredictQuestion{"wren", "IsA", "pet"}),
         asking(FeatureQuestion{{{"", "IsA", "bird"}}}), asking(AxesQuestion()),
         asking(InferQuestion{{.label = "lark",
                               .kind = NewItem::Kind::described_concept,
                               .features = {{"", "IsA", "bird"}}}}),
         [&](const Model& model) {
           return std::to_string(model.evaluate(LinksTest{test}).figures.at(0).second);
         },
         &Model::info_json});
  }
}

TEST(Threads, AgreeOnDocuments) {
  const NewItem document{.label = "new", .text = "The robin sings in its nest."};
  for (const char* name : {"format-1/lda.h5", "format-2/lda.h5"})
    expect_threads_to_agree(
        name, {asking(SearchQuestion{"birds singing xyzzy"}), asking(RecommendQuestion{{"d1"}}),
               asking(InferQuestion{document}), asking(ClassifyQuestion{document}),
               asking(AxesQuestion())});
}

TEST(Threads, AgreeOnWhatWasLearned) {
  expect_threads_to_agree(
      "format-2/learned.h5",
      {asking(PredictQuestion{"p1", "_", "_", true, true}),
       asking(PredictQuestion{"_", "CitizenOf", "land1"}), asking(RulesQuestion())});
}

}  // namespace blendspace
