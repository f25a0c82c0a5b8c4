#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "core/error.hpp"
#include "core/random.hpp"
#include "input/fields.hpp"
#include "input/formats/rdf.hpp"
#include "recorder.hpp"
#include "support/files.hpp"

namespace blendspace::input {
namespace {

Seen read(const std::string& name, std::string_view bytes, const std::string& format = "auto") {
  const testing::ScratchFolder folder;
  testing::write_file(folder.path() / name, bytes);
  Recorder recorder;
  read_alone({.paths = {folder.path() / name}, .format = format}, recorder);
  return recorder.rows;
}

std::string refusal(const std::string& name, std::string_view bytes) {
  return message_of([&] { read(name, bytes); });
}

}  // namespace

TEST(Readers, TriplesAreTheSameHoweverTheyAreSaved) {
  const Seen expected{{"dog", "IsA", "pet", 2}, {"ice cream", "HasProperty", "cold", 0.5}};
  for (const char* text : {
           "dog\tIsA\tpet\t2\nice cream\tHasProperty\tcold\t0.5\n",
           "\xEF\xBB\xBFStart,Relation,End,Weight\r\ndog,IsA,pet,2\r\n\r\n\"ice "
           "cream\",HasProperty,cold,.5",
           "start;relation;end;weight\ndog;IsA;pet;+2\nice cream;HasProperty;cold;0,5\n",
           "My facts\nend\trelation\tstart\tweight\npet\tIsA\tdog\t2\ncold\tHasProperty\tice "
           "cream\t5e-1\n",
       })
    EXPECT_EQ(read("a.txt", text), expected) << text;
}

TEST(Readers, ABadLineIsNamed) {
  const std::string message =
      refusal("a.tsv", "a\tR\tb\t1\nc\tR\td\t2\ne\tR\tf\t3\ng\tR\th\tmany\n");
  EXPECT_NE(message.find("a.tsv:4"), std::string::npos) << message;
}

TEST(Readers, MatrixMarketMirrorsASymmetricMatrix) {
  Seen rows =
      read("a.mtx", "%%MatrixMarket matrix coordinate real symmetric\n2 2 2\n1 1 4\n2 1 -3\n");
  std::erase_if(rows, [](const SeenRow& row) { return std::get<3>(row) == 0; });
  std::ranges::sort(rows);
  EXPECT_EQ(rows, (Seen{{"1", "", "1", 4}, {"1", "", "2", -3}, {"2", "", "1", -3}}));
}

TEST(Readers, NTriplesUndoTheirEscapes) {
  EXPECT_EQ(read("a.nt", "<http://e.org/a> <http://e.org/name> \"caf\\u00E9\"@fr .\n"),
            (Seen{{"http://e.org/a", "http://e.org/name", "café", 1}}));
}

// By the grammar of Turtle 1.1. Each text leaves one bracket open.
TEST(Readers, BracketsCountOnlyWhereTurtleTakesThemAsSyntax) {
  for (const std::string_view text :
       {"[", "[ ( ) [ ]", "] [", "<a(#> [", "# ( \\\n[", "# \"\r[", R"x("(" [)x", R"x("" [)x",
        R"x('"(' [)x", R"x("\"(" [)x", R"x("\\" [)x", R"x("""(""\""")""" [)x", R"x("""""" [)x",
        R"x(a:b\( [)x"}) {
    Nesting nesting;
    // A page of the file may end anywhere.
    for (const char& byte : text) EXPECT_TRUE(nesting.is_shallow({&byte, 1}));
    EXPECT_TRUE(nesting.is_shallow(std::string(Nesting::deepest - 1, '('))) << text;
    EXPECT_FALSE(nesting.is_shallow("(")) << text;
  }
}

TEST(Readers, JsonLinesGiveDocuments) {
  EXPECT_EQ(read("a.jsonl", "{\"text\": \"two\\nlines\", \"id\": 7}\n"),
            (Seen{{"7", "", "two\nlines", 1}}));
}

TEST(Readers, ATableGivesACellForEachNumber) {
  EXPECT_EQ(read("a.csv", "name,mass,span\nwren,9,15\nowl,450,95\n", "table"),
            (Seen{{"wren", "", "mass", 9},
                  {"wren", "", "span", 15},
                  {"owl", "", "mass", 450},
                  {"owl", "", "span", 95}}));
}

TEST(Readers, SharesOfAFileHoldEachLineOnce) {
  Random random(7);
  std::string text;
  Seen expected;
  while (std::ssize(text) < 5 * least_share) {
    expected.emplace_back(fmt::format("s{}", expected.size()), "R",
                          std::string(1 + random.next() % 200, 'e'), 1);
    text +=
        fmt::format("{}\tR\t{}\r\n", std::get<0>(expected.back()), std::get<2>(expected.back()));
  }
  const testing::ScratchFolder folder;
  testing::write_file(folder.path() / "a.tsv", text);
  const recipe::Reading reading{.paths = {folder.path() / "a.tsv"}};
  const ShardFile file = list_shards(reading).at(0);
  for (const int parts : {2, 3, 5}) {
    Recorder recorder;
    for (int part = 0; part < parts; ++part)
      walk(file, {part, parts}, *OpenShard(file, reading).parser, recorder,
           {[](const std::string& why) { FAIL() << why; }});
    EXPECT_TRUE(recorder.rows == expected) << parts;
  }
}

TEST(Numbers, ACommaIsReadAsTheFileUsesIt) {
  NumberStyle english;
  english.observe("0.25");
  EXPECT_EQ(english.parse("1,234"), 1234);
  NumberStyle german;
  german.observe("0,25");
  EXPECT_EQ(german.parse("1,234"), 1.234);
  EXPECT_THROW(NumberStyle().parse("1,234"), BadLine);
  EXPECT_THROW(english.parse("nan"), BadLine);
}

}  // namespace blendspace::input
