#include <gtest/gtest.h>

#include <cstdio>

#include "cli/cli.hpp"
#include "core/strings.hpp"
#include "query/fixtures.hpp"

namespace blendspace::cli {
namespace {

using commands::Form;
using commands::Value;
using Words = std::vector<std::string>;

commands::Request requested(const std::string& name, const Words& words) {
  const commands::Command& command = commands::command_named(name);
  return request_of(command, parse(command, words), false);
}

std::string printed(Form form, const std::vector<Value>& rows) {
  commands::Request request = requested("similar", {"m.h5", "dog"});
  request.form = form;
  const testing::ScratchFolder folder;
  std::FILE* out = std::fopen((folder.path() / "out").c_str(), "w");
  Printer printer(request, out);
  commands::Reply reply;
  reply.headings = {"label", "score", "why.kind"};
  reply.drain = [&](commands::Reply& so_far) { printer.drain(so_far); };
  for (const Value& row : rows) reply.add({std::vector(1, row)});
  printer.finish(reply);
  std::fclose(out);
  return testing::read_file(folder.path() / "out");
}

}  // namespace

TEST(CommandLine, BecomesATypedRequest) {
  const commands::Request request = requested(
      "similar",
      {"m.h5", "dog", "--not", "a", "--top=3", "--not", "b", "--json", "-1", "--", "--in"});
  EXPECT_EQ(request.model_path, "m.h5");
  EXPECT_EQ(request.words, (Words{"dog", "-1", "--in"}));
  EXPECT_EQ(request.texts("not"), (Words{"a", "b"}));
  EXPECT_EQ(request.top(), 3);
  EXPECT_EQ(request.form, Form::data);
}

TEST(CommandLine, GivesAFlagAllItsValues) {
  EXPECT_EQ(requested("predict", {"m.h5", "--feature", "_", "IsA", "pet", "-1"}).texts("feature"),
            (Words{"_", "IsA", "pet", "-1"}));
  EXPECT_EQ(requested("evaluate", {"m.h5", "--known", "a", "b", "--links", "c"}).texts("known"),
            (Words{"a", "b"}));
  EXPECT_EQ(requested("report", {"m.h5", "-o", "page"}).text("output"), "page");
}

TEST(CommandLine, RefusesWhatIsUnknownAbbreviatedOrMissing) {
  for (const Words& words :
       {Words{}, Words{"m.h5", "--tpo", "3"}, Words{"m.h5", "--exp"}, Words{"m.h5", "--top"},
        Words{"m.h5", "--top", "0"}, Words{"m.h5", "--feature", "_", "IsA", "--new"}})
    EXPECT_THROW(requested("predict", words), UsageError) << join(words, " ");
  EXPECT_THROW(requested("info", {"m.h5", "--batch", "-"}), UsageError);
  EXPECT_THROW(requested("report", {"m.h5", "--header"}), UsageError);
}

TEST(Printer, GivesEachFormOfTheSameRows) {
  const auto rows =
      Value::parse(R"([{"label":"=café","score":0.12345678,"why":[{"kind":"a"},{"kind":"b"}]},
                       {"label":"ox","score":1}])")
          .get<Value::array_t>();
  EXPECT_EQ(printed(Form::pipe, rows), "'=café\t0.123457\n\ta\n\tb\nox\t1\n");
  EXPECT_EQ(printed(Form::header, rows),
            "label\tscore\twhy_kind\n'=café\t0.123457\ta\n'=café\t0.123457\tb\nox\t1\t\n");
  EXPECT_EQ(printed(Form::terminal, rows),
            "label  score\n=café  0.123457\n       a\n       b\nox     1\n");
  EXPECT_EQ(Value::parse(printed(Form::data, rows))["results"], Value(rows));
}

TEST(Printer, KeepsTheFrameOfAnEmptyList) {
  EXPECT_EQ(printed(Form::pipe, {}), "");
  EXPECT_EQ(printed(Form::header, {}), "label\tscore\twhy_kind\n");
  EXPECT_EQ(printed(Form::data, {}), "{\"query\":[\"dog\"],\"results\":[],\"warnings\":[]}\n");
}

TEST(Batch, AnswersEachLineWithItsOwnFlags) {
  const BatchPart part = answer_lines(
      requested("similar", {testing::fixture("format-2/learned.h5"), "--top", "1", "--json"}),
      Words{"item9x0\t--top\t0", "item9x0\t--top\t3", "no such thing", "item9x0"});
  std::vector<std::size_t> counts;
  for (const std::string& line : split(trimmed(part.text), '\n'))
    counts.push_back(Value::parse(line)["results"].size());
  EXPECT_EQ(counts, (std::vector<std::size_t>{0, 3, 0, 1}));
  EXPECT_EQ(part.failures.size(), 2U);
}

TEST(Batch, RefusesALineThatWouldChangeTheHeader) {
  const BatchPart part =
      answer_lines(requested("predict", {testing::fixture("format-2/learned.h5"), "--header"}),
                   Words{"item9x0\t_\t_\t--explain"});
  EXPECT_EQ(part.text, "");
  EXPECT_NE(part.failures.at(0).find("change the columns"), std::string::npos);
}

TEST(Help, HasEveryArgumentAndExamplesThatParse) {
  const std::string completion = bash_completion(commands::all_commands());
  for (const commands::Command& command : commands::all_commands()) {
    const std::string shown = help(command);
    for (const commands::Argument& each : command.arguments) {
      EXPECT_NE(shown.find("--" + each.name), std::string::npos) << each.name;
      EXPECT_NE(completion.find("--" + each.name), std::string::npos) << each.name;
    }
    for (const std::string& example : command.examples) {
      const std::string start = "blendspace " + command.name + " ";
      EXPECT_NO_THROW(
          requested(command.name, split(example.substr(example.find(start) + start.size()), ' ')))
          << example;
    }
  }
}

}  // namespace blendspace::cli
