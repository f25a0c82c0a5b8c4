#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "blendspace/blendspace.hpp"
#include "core/random.hpp"
#include "query/fixtures.hpp"
#include "query/session.hpp"
#include "text/labels.hpp"

namespace blendspace {
namespace {

using testing::fixture;

/// By the definition, with no table to share.
std::size_t slow_distance(std::string_view a, std::string_view b) {
  std::vector d(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      d[i][j] = i == 0 || j == 0 ? i + j
                                 : std::min({d[i - 1][j] + 1, d[i][j - 1] + 1,
                                             d[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        d[i][j] = std::min(d[i][j], d[i - 2][j - 2] + 1);
    }
  }
  return d.back().back();
}

}  // namespace

class EachFormat : public ::testing::TestWithParam<const char*> {
 protected:
  std::string path() const { return fixture(std::string(GetParam()) + "/svd.h5"); }
};

INSTANTIATE_TEST_SUITE_P(Formats, EachFormat,
                         ::testing::Values("format-1", "format-2", "format-3"));

TEST_P(EachFormat, CosinesAreThoseOfTheStoredFactors) {
  const model::StoredModel stored(path());
  const std::vector<double> u = stored.file.whole<double>(model::schema::row_factors);
  const auto product = [&](Index a, Index b) {
    double sum = 0;
    for (std::size_t l = 0; l < stored.rank(); ++l)
      sum +=
          u[a * stored.rank() + l] * u[b * stored.rank() + l] * stored.values[l] * stored.values[l];
    return sum;
  };
  const Index dog = stored.rows.labels.find("dog");
  const Model model(path());
  // The first pass reads the file, and later ones do not.
  for (int pass = 0; pass < 3; ++pass) {
    const std::vector<Match> found =
        model.ask(SimilarQuestion{.concepts = {"dog"}, .top = 20, .ranking = "cosine"}).results;
    ASSERT_EQ(found.size(), 20);
    for (const auto& [label, score] : found) {
      const Index row = stored.rows.labels.find(label);
      EXPECT_NEAR(score, product(dog, row) / std::sqrt(product(dog, dog) * product(row, row)),
                  1e-5);
    }
  }
}

TEST_P(EachFormat, NearSpellingsAreThoseThatAFullScanFinds) {
  const query::Session session(path());
  const Index rows = session.model.description.rows;
  Random random(11);
  for (int trial = 0; trial < 200; ++trial) {
    std::string word =
        text::fold_label(session.model.label(static_cast<Index>(random.next() % rows)));
    word[random.next() % word.size()] = static_cast<char>('a' + random.next() % 26);
    std::swap(word[random.next() % word.size()], word.back());
    const std::size_t most = trial % 4;
    std::set<Index> expected;
    for (Index row = 0; row < rows; ++row) {
      if (slow_distance(word, text::fold_label(session.model.label(row))) <= most)
        expected.insert(row);
    }
    std::set<Index> found;
    session.lexicon.spellings.for_each_near(
        "", word, most, [&](std::string_view /*key*/, Index item) { found.insert(item); });
    EXPECT_EQ(found, expected) << word;
  }
}

TEST_P(EachFormat, EdgesAreTheSourcesAssertions) {
  const query::Session session(path());
  const model::Slot is_a =
      model::feature_slot(session.lexicon.require_relation("IsA"), model::Side::end);
  const Index dog = session.lexicon.exact("dog");
  const Index pet = session.lexicon.exact("pet");
  EXPECT_TRUE(session.graph->run(dog, is_a).has(pet));
  EXPECT_TRUE(session.graph->run(pet, mirror(is_a)).has(dog));
  EXPECT_FALSE(session.graph->run(pet, is_a).has(dog));
  EXPECT_EQ(session.model.label(session.features.find(dog, is_a)), "dog\tIsA\t");
}

TEST_P(EachFormat, AnAnswerCarriesItsOwnWarnings) {
  const std::vector<Answer<Match>> answers =
      Model(path()).ask(std::vector<SimilarQuestion>{{{"dogs"}}, {{"dgo"}}, {{"dog"}}});
  ASSERT_EQ(answers.size(), 3);
  EXPECT_EQ(answers[0].warnings.size(), 1);
  EXPECT_NE(answers[1].error.value_or("").find("did you mean 'dog'"), std::string::npos);
  EXPECT_TRUE(answers[2].warnings.empty());
  EXPECT_EQ(answers[0].results.at(0).label, answers[2].results.at(0).label);
}

TEST(OpenModel, NoticesThatItsFileWasWrittenOver) {
  const testing::ScratchFolder folder;
  const std::filesystem::path path = folder.path() / "m.h5";
  std::string bytes = testing::read_file(fixture("format-2/svd.h5"));
  testing::write_file(path, bytes);
  const Model model(path);
  const SimilarQuestion question{{"dog"}};
  const double score = model.ask(question).results.at(0).score;

  std::filesystem::last_write_time(path,
                                   std::filesystem::last_write_time(path) - std::chrono::hours(1));
  EXPECT_EQ(model.ask(question).results.at(0).score, score);
  bytes[model::File(path).dataset(model::schema::row_factors).offset_as(Element::float32)] ^= 1;
  testing::write_file(path, bytes);
  EXPECT_THROW(model.ask(question), InputError);
}

TEST(Cache, DropsWhatWasUsedLongestAgo) {
  struct Large {
    std::size_t bytes() const { return size; }
    std::size_t size;
  };
  const Cache<int, Large> cache(35'000);
  std::vector<int> made;
  for (const int key : {1, 2, 3, 1, 4, 1, 3, 2}) {
    cache.get(key, [&] {
      made.push_back(key);
      return Large{10'000};
    });
  }
  EXPECT_EQ(made, (std::vector{1, 2, 3, 4, 2}));
}

}  // namespace blendspace
