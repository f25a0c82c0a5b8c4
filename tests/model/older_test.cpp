#include <gtest/gtest.h>

#include "core/error.hpp"
#include "core/log.hpp"
#include "model/model.hpp"
#include "model/older/gaps.hpp"
#include "support/files.hpp"

/// The expected numbers and offsets are as h5py reads them from the fixtures.
namespace blendspace::model::older {
namespace {

std::string fixture(const std::string& name) {
  return testing::project_root() / "tests/fixtures" / name;
}

/// Checks a copy of a fixture in which some bytes are zeros.
void verify_with_hole(const std::string& name, std::size_t start, std::size_t size) {
  const testing::ScratchFolder folder;
  testing::write_file(folder.path() / "m.h5",
                      testing::read_file(fixture(name)).replace(start, size, size, '\0'));
  File(folder.path() / "m.h5").verify();
}

TEST(Older, EveryStoredFileIsWhole) {
  int models = 0;
  for (const char* format : {"format-1", "format-2"}) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(fixture(format))) {
      if (entry.path().extension() != ".h5") continue;
      const File file(entry.path());
      EXPECT_NO_THROW(file.verify()) << entry.path();
      if (file.attribute("format") != "blendspace") continue;
      EXPECT_GT(StoredModel(entry.path()).rank(), 0) << entry.path();
      ++models;
    }
  }
  EXPECT_GE(models, 19);
}

TEST(Older, ReadsChunks) {
  const StoredModel model(fixture("format-1/svd.h5"));
  EXPECT_EQ(model.rows.labels.size(), 48);
  EXPECT_NEAR(model.values.at(2), 1.41518855, 1e-8);
}

TEST(Older, FindsTheHolesThatFletcherPasses) {
  EXPECT_NO_THROW(verify_with_hole("format-1/svd.h5", 26789, 0));
  // The row factors, and the singular values, each with its checksum.
  EXPECT_THROW(verify_with_hole("format-1/svd.h5", 26789, 580), Damaged);
  EXPECT_THROW(verify_with_hole("format-1/svd.h5", 18965, 28), Damaged);
  // One number of a slim copy's factors.
  EXPECT_THROW(verify_with_hole("format-1/slim.h5", 2048, 4), Damaged);
}

TEST(Older, CompletesADescription) {
  const Description read = description_from_json(R"({"figures": {"changed_share": 0.1}, "sources": [
      {"account": {"shards": [{"format": "lines"}]}}, {"account": {"shards": [{"format": "jsonl"}]}}]})");
  EXPECT_TRUE(read.lacks_history);
  EXPECT_TRUE(read.sources.at(0).account.numbered);
  EXPECT_FALSE(read.sources.at(1).account.numbered);
  EXPECT_FALSE(read.sources.at(1).analysis.keeps_signs);
  EXPECT_FALSE(
      description_from_json(R"({"updates": 1, "figures": {"changed_share": 0.1}})").lacks_history);
}

TEST(Older, GivesAnyTextOneLabelWhereNoLimitsAreStored) {
  const LabellingRule rule = labelling_rule(File(fixture("format-1/lda.h5")));
  EXPECT_EQ(rule.limits.most_labels, 1);
  EXPECT_EQ(rule.scales, std::vector(6, 1.0));
  Novelty novelty;
  novelty.add(1, 1e6, true);
  EXPECT_TRUE(novelty.fits(rule.limits.highest_rarity, 0));

  const LabelLimits stored = labelling_rule(File(fixture("format-2/text.h5"))).limits;
  EXPECT_NEAR(stored.highest_rarity, 3.77089083, 1e-8);
  EXPECT_EQ(stored.most_labels, 2);
}

TEST(Older, HandsOnNoWordingThatWasKeptUnasked) {
  std::vector<std::string> warnings;
  const log::Capture capture(warnings);
  const StoredModel asked(fixture("format-2/text.h5"));
  EXPECT_TRUE(may_hand_on_phrases(asked.file, asked.recipe, asked.description));
  EXPECT_TRUE(warnings.empty());

  const StoredModel unasked(fixture("format-2/word-order.h5"));
  EXPECT_FALSE(may_hand_on_phrases(unasked.file, unasked.recipe, unasked.description));
  EXPECT_EQ(warnings.size(), 1);
  EXPECT_TRUE(has_unasked_word_order(unasked.file, unasked.recipe));

  const StoredModel facts(fixture("format-2/svd.h5"));
  EXPECT_FALSE(has_unasked_word_order(facts.file, facts.recipe));
}

TEST(Older, TakesAStateWithoutAnIdentityForItsMatrixs) {
  EXPECT_TRUE(has_identity(File(fixture("format-1/checkpoint/state.h5")), "any"));
  const File state(fixture("format-2/checkpoint/state.h5"));
  EXPECT_FALSE(has_identity(state, "any"));
  EXPECT_TRUE(
      has_identity(state, File(fixture("format-2/checkpoint/matrix.h5")).text("/identity")));
}

}  // namespace
}  // namespace blendspace::model::older
