#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "core/error.hpp"
#include "text/analyser.hpp"
#include "text/fields.hpp"
#include "text/labels.hpp"

namespace blendspace::text {
namespace {

using Words = std::vector<std::string>;

Words stems_in(const Analyser& analyser, std::string_view text) {
  Words stems;
  for (const Analyser::Term& term : analyser.terms(text)) stems.push_back(term.stem);
  return stems;
}

}  // namespace

// RFC 3629 forbids overlong forms, surrogates, and code points past U+10FFFF.
TEST(Labels, OnlyWellFormedUtf8IsTaken) {
  for (const char* good : {"", "dog", "\xC3\xA9", "\xF4\x8F\xBF\xBF"}) EXPECT_TRUE(is_utf8(good));
  for (const char* bad : {"\xE9", "\xC3", "\xC0\xAF", "\xED\xA0\x80", "\xF4\x90\x80\x80"})
    EXPECT_FALSE(is_utf8(bad));
}

// The compositions are examples of Unicode's Annex 15.
TEST(Labels, CleaningComposesTrimsAndEscapes) {
  EXPECT_EQ(clean_label("A\u030A"), "\u00C5");
  EXPECT_EQ(clean_label("\u212B"), "\u00C5");
  EXPECT_EQ(clean_label("\uFB01"), "\uFB01");
  EXPECT_EQ(clean_label("\u00A0 ice cream\t"), "ice cream");
  EXPECT_EQ(clean_label("a\tb\nc\x01"), "a\\tb\\nc\\x01");
}

TEST(Labels, APlainLabelIsOneThatCleaningLeavesAlone) {
  for (int byte = 1; byte < 128; ++byte) {
    for (const std::string& label : {std::string(1, static_cast<char>(byte)) + "a",
                                     "a" + std::string(1, static_cast<char>(byte))})
      EXPECT_TRUE(!is_plain_label(label) || clean_label(label) == label) << byte;
  }
}

TEST(Labels, FoldingMakesSpellingsMeet) {
  for (const char* spelling :
       {"Ice_Cream", " ice  cream", "/c/en/ice_cream/n", "http://dbpedia.org/resource/Ice%20cream",
        "http://e.org/a#ICE_CREAM"})
    EXPECT_EQ(fold_label(spelling), "ice cream") << spelling;
  EXPECT_EQ(fold_label("/c/fr/chat"), "chat@fr");
  EXPECT_EQ(fold_label("/c/fr/chat", "fr"), "chat");
  EXPECT_EQ(fold_label("http://dbpedia.org/resource/OS/2"), "os/2");
  EXPECT_EQ(fold_case("Stra\u00DFe \uFB01"), "strasse fi");
  EXPECT_EQ(without_accents("cr\u00E8me br\u00FBl\u00E9e"), "creme brulee");
}

TEST(Labels, ARelationIsShortenedToItsLastPart) {
  EXPECT_EQ(short_relation("/r/IsA"), "IsA");
  EXPECT_EQ(short_relation("http://www.w3.org/2000/01/rdf-schema#label"), "label");
  EXPECT_EQ(short_relation("part/whole"), "part/whole");
}

TEST(Fields, ASpreadsheetSeesNoFormulaAndTheLabelComesBack) {
  EXPECT_EQ(tsv_field("=1+1"), "'=1+1");
  EXPECT_EQ(tsv_field("# \"one\""), "\"# \"\"one\"\"\"");
  for (const std::string label : {"=1+1", "'=1", "''@a", "'tis", "-", "dog"})
    EXPECT_EQ(without_formula_guard(with_formula_guard(label)), label);
  EXPECT_EQ(escaped_word("100% ice\u00A0cream"), "100%25%20ice%C2%A0cream");
}

// The stems are those of Snowball's sample vocabulary for English.
TEST(Analyser, WordsAreFoldedStoppedAndStemmed) {
  const Analyser english("english", default_stopwords("english"));
  EXPECT_EQ(stems_in(english, "The Knights were consolingly kneeling, and conspiracy."),
            (Words{"knight", "consol", "kneel", "conspiraci"}));
}

// Annex 29 keeps an apostrophe between letters, and a point or a comma between digits.
TEST(Analyser, WordsBreakAsUnicodeSays) {
  EXPECT_EQ(stems_in(Analyser("none", {}), "can\u2019t jump 3,456.7 feet, (well-known) caf\u00E9!"),
            (Words{"can't", "jump", "3,456.7", "feet", "well", "known", "caf\u00E9"}));
}

TEST(Analyser, SignsBelongToTheNamesOfLanguages) {
  EXPECT_EQ(stems_in(Analyser("none", {}, true), "C++ or C#, a++b page#top"),
            (Words{"c++", "or", "c#", "a", "b", "page", "top"}));
}

TEST(Analyser, FrenchLosesItsElisions) {
  const Analyser french("fr", default_stopwords("fr"));
  EXPECT_EQ(french.terms("de l'eau").at(0).word, "eau");
  EXPECT_THROW(Analyser("klingon", {}), UsageError);
}

}  // namespace blendspace::text
