#include <gtest/gtest.h>

#include <cmath>
#include <regex>
#include <set>

#include "api/asking/state.hpp"
#include "commands/question.hpp"
#include "query/fixtures.hpp"

namespace blendspace::commands {
namespace {

const Command sample{.name = "sample",
                     .usage = "MODEL",
                     .arguments = {arg::flag("new", ""), arg::integer("per-item", "how many", 7, 2),
                                   arg::real("share", ""), arg::text("in", "SOURCE", "", "all"),
                                   arg::list("not", "WORD", "")}};

Request with(const std::string& name, std::vector<Scalar> values, Speller spelling = as_flag) {
  Request request(sample, spelling);
  request.set(*sample.argument(name), std::move(values));
  return request;
}

std::string refusal_of(const std::function<void()>& step) {
  try {
    step();
  } catch (const UsageError& error) {
    return error.what();
  }
  return "no refusal";
}

Request on_fixture(const Command& command, std::vector<std::string> words) {
  Request request(command);
  request.model_path = testing::fixture("format-2/learned.h5");
  request.words = std::move(words);
  return request;
}

}  // namespace

TEST(Request, GivesTheLastValueOrElseTheUsualOne) {
  const Request bare(sample);
  EXPECT_EQ(bare.integer("per-item"), 7);
  EXPECT_EQ(bare.text("in"), "all");
  EXPECT_EQ(bare.real("share"), std::nullopt);
  EXPECT_FALSE(bare.has("per-item"));
  EXPECT_EQ(sample.argument("per-item")->help, "how many (default: 7)");
  EXPECT_EQ(with("per-item", {Index{3}, Index{4}}).integer("per-item"), 4);
}

TEST(Request, GivesEachValueItsArgumentsType) {
  EXPECT_EQ(with("per-item", {"1e3"}).integer("per-item"), 1000);
  EXPECT_EQ(with("per-item", {3.0}).integer("per-item"), 3);
  EXPECT_EQ(with("share", {Index{2}}).real("share"), 2.0);
  EXPECT_EQ(with("share", {0.1 + 0.2}).real("share"), 0.1 + 0.2);
  EXPECT_EQ(with("not", {"a", Index{7}, 0.5}).texts("not"),
            (std::vector<std::string>{"a", "7", "0.5"}));
  EXPECT_TRUE(with("new", {""}).has("new"));
  EXPECT_TRUE(with("new", {"True"}).has("new"));
  EXPECT_FALSE(with("new", {true, false}).has("new"));
}

TEST(Request, RefusesWhatDoesNotFitInTheCallersSpelling) {
  EXPECT_EQ(refusal_of([] { with("per-item", {Index{1}}); }),
            "--per-item takes a whole number of at least 2, not '1'");
  EXPECT_EQ(refusal_of([] {
              with("per-item", {2.5}, [](const std::string& name) { return name + "="; });
            }),
            "per-item= takes a whole number of at least 2, not '2.5'");
  EXPECT_THROW(with("per-item", {true}), UsageError);
  EXPECT_THROW(with("share", {std::nan("")}), UsageError);
  EXPECT_THROW(with("share", {"half"}), UsageError);
  EXPECT_THROW(with("new", {"yes"}), UsageError);
}

TEST(Argument, HasChoicesOnlyWhereAllAreWords) {
  EXPECT_EQ(arg::text("", "[NAME=]a|b", "").choices(), (std::vector<std::string>{"a", "b"}));
  EXPECT_TRUE(arg::text("", "FILE|none", "").choices().empty());
  EXPECT_TRUE(arg::text("", "relation", "").choices().empty());
}

TEST(Columns, GiveRowsAndHeadingsFromOneDescription) {
  const Columns<Prediction> columns{
      {"start", &Prediction::start},
      {"hidden", &Prediction::score, false},
      {"confidence", &Prediction::confidence},
      Column<Prediction>("support", &Prediction::support, Columns<Ground>{{"to", &Ground::end}})
          .unless_empty()};
  EXPECT_EQ(headings_of(columns), (ColumnNames{"start", "confidence", "support.to"}));
  EXPECT_EQ(row_of(Prediction{"a"}, columns).dump(), R"({"start":"a"})");
  const Prediction full{.start = "a", .confidence = 0.5, .support = {{"x", "R", "y"}}};
  EXPECT_EQ(row_of(full, columns).dump(),
            R"({"start":"a","confidence":0.5,"support":[{"to":"y"}]})");
}

TEST(Value, PassesBetweenRanksUnchanged) {
  const Value value{{"z", 0.1 + 0.2}, {"a", {-1, nullptr, "caf\xE9"}}};
  EXPECT_EQ(unpacked(packed(value)), value);
}

TEST(AllCommands, AreDescribedConsistently) {
  const std::set<std::string> reserved{"json", "quiet", "help", "header", "batch", "arg", "comm"};
  std::set<std::string> names;
  for (const Command& command : all_commands()) {
    SCOPED_TRACE(command.name);
    EXPECT_TRUE(names.insert(command.name).second);
    EXPECT_TRUE(command.run && !command.summary.empty() && !command.examples.empty());
    EXPECT_EQ(bool(command.ask), bool(command.headings));
    std::set<std::string> taken = reserved;
    for (const Argument& each : command.arguments) {
      SCOPED_TRACE(each.name);
      EXPECT_TRUE(taken.insert(each.name).second);
      EXPECT_FALSE(each.help.empty());
      EXPECT_EQ(each.type == Argument::Type::flag,
                each.values.empty() || each.values == Argument::optional_name);
      if (each.usual) {
        EXPECT_NO_THROW(Request(command).set(each, {each.usual.value()}));
      }
    }
  }
}

TEST(AllCommands, ServeNothingThatNamesAFile) {
  const std::regex names_a_file("FILE|PATH|FOLDER|DIR|MODEL");
  for (const Command& command : all_commands()) {
    if (!command.is_served) continue;
    SCOPED_TRACE(command.name);
    EXPECT_TRUE(command.takes_model());
    EXPECT_TRUE(command.takes == Takes::words || command.takes == Takes::nothing);
    for (const Argument& each : command.arguments)
      EXPECT_FALSE(each.is_served() && !each.takes_rows &&
                   std::regex_search(each.values, names_a_file))
          << each.name;
  }
}

TEST(Run, RefusesWordsThatACommandDoesNotTake) {
  Reply answer;
  EXPECT_THROW(run(on_fixture(command_named("info"), {"more"}), answer), UsageError);
  EXPECT_THROW(run(on_fixture(command_named("infer"), {}), answer), UsageError);
  EXPECT_THROW(command_named("inform"), UsageError);
}

TEST(Question, GoesOnAfterAFailureInABatch) {
  for (const char* name : {"similar", "related"}) {
    const Command& command = command_named(name);
    const std::vector requests{on_fixture(command, {"no such thing"}),
                               on_fixture(command, {"item9x0"})};
    const std::vector<Results> all = ask_all(requests);
    ASSERT_EQ(all.size(), 2U);
    EXPECT_TRUE(all[0].error && all[0].rows.empty());
    ASSERT_EQ(all[1].rows.size(), 10U);
    EXPECT_EQ(all[1].rows[0]["label"], command.ask(requests[1]).rows[0]["label"]);
  }
}

TEST(Question, NeedsOnlyAFunctionOfTheModelAndItsColumns) {
  const auto ask = +[](const Request& request) {
    return request.model().state().answer([&](query::Session& session) {
      log::warn("a caution");
      return std::vector<Match>{{session.model.label(session.require(request.words.at(0))), 1}};
    });
  };
  const Command echo = question({.name = "echo", .usage = "MODEL CONCEPT"}, ask, labels_and_scores);
  const Request request = on_fixture(echo, {"item9x0"});
  Reply answer;
  run(request, answer);
  EXPECT_TRUE(echo.is_served);
  EXPECT_EQ(answer.headings, (ColumnNames{"label", "score"}));
  EXPECT_EQ(
      document_of(request.words, answer).dump(),
      R"({"query":["item9x0"],"results":[{"label":"item9x0","score":1.0}],"warnings":["a caution"]})");
}

}  // namespace blendspace::commands
