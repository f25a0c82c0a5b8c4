#include <gtest/gtest.h>

#include <cmath>

#include "core/error.hpp"
#include "core/strings.hpp"
#include "model/model.hpp"
#include "pipeline/build.hpp"
#include "pipeline/defaults.hpp"
#include "pipeline/identity.hpp"
#include "pipeline/split.hpp"
#include "pipeline/stored_text.hpp"
#include "pipeline/tune.hpp"
#include "recipe/settings.hpp"
#include "store/scratch.hpp"
#include "support/shared_folder.hpp"

namespace blendspace::pipeline {
namespace {

class Pipeline : public ::testing::Test {
 protected:
  /// For a model of these cells as they stand.
  recipe::Recipe recipe_of(const std::string& name, const char* cells) const {
    return recipe::make_recipe(
        {"m=" + folder.write(name + ".tsv", cells)},
        {{"format", {"cells"}}, {"rank", {"2"}}, {"output", {folder.path() / (name + ".h5")}}});
  }
  /// This rank's share of some pairs.
  StringPairs share_of(const std::vector<std::pair<const char*, const char*>>& all) const {
    StringPairs mine;
    for (std::size_t i = comm.rank(); i < all.size(); i += comm.size())
      mine.push_back(all[i].first, all[i].second);
    return mine;
  }
  std::vector<std::string> gathered(const StringPairs& pairs) const {
    std::vector<std::string> mine;
    for (std::size_t i = 0; i < pairs.size(); ++i)
      mine.push_back(fmt::format("{}={}", pairs.keys[i], pairs.values[i]));
    return comm.all_gather(mine);
  }

  parallel::Comm comm = parallel::Comm::world();
  testing::SharedFolder folder;
};

TEST_F(Pipeline, BuildsTheSvdOfAMatrix) {
  // AᵀA is [[25, 20], [20, 25]], whose eigenvalues are 45 and 5.
  const recipe::Recipe recipe = recipe_of("a", "r\tx\t3\ns\tx\t4\ns\ty\t5\n");
  build(comm, recipe);
  const model::StoredModel built(recipe.output);
  EXPECT_NEAR(built.values.at(0), std::sqrt(45), 1e-4);
  EXPECT_NEAR(built.values.at(1), std::sqrt(5), 1e-4);
}

TEST_F(Pipeline, RotatesAxesThatHaveChangedPlacesBack) {
  const recipe::Recipe first = recipe_of("a", "r\tx\t4\ns\ty\t3\n");
  recipe::Recipe second = recipe_of("b", "r\tx\t4\ns\ty\t5\n");
  second.align_to = first.output;
  build(comm, first);
  build(comm, second);
  const model::StoredModel built(second.output);
  const std::vector<double> rotation = built.file.whole<double>(model::schema::rotation);
  EXPECT_NEAR(rotation.at(0), 0, 1e-4);
  EXPECT_NEAR(std::abs(rotation.at(1)), 1, 1e-4);
  // s has moved by 2, and the old vectors have the lengths 4 and 3.
  EXPECT_NEAR(built.description.figures.at("drift"), 2.0 / 5, 1e-4);
}

TEST_F(Pipeline, RefusesToWriteOverAnInput) {
  recipe::Recipe recipe = recipe_of("a", "r\tx\t1\n");
  recipe.output = folder.path() / "a.tsv";
  EXPECT_THROW(build(comm, recipe), UsageError);
  EXPECT_EQ(testing::read_file(recipe.output), "r\tx\t1\n");
}

TEST_F(Pipeline, SweepsAWeightPastTheOtherSource) {
  const recipe::Recipe recipe = recipe::make_recipe(
      {"a=" + folder.write("a.tsv", "r\tx\t2\n"), "b=" + folder.write("b.tsv", "s\ty\t1\n")},
      {{"format", {"cells"}}, {"rank", {"2"}}, {"balance", {"none"}}});
  const Sweep swept = sweep(comm, recipe, "b", std::array{1.0, 3.0});
  // The sources share nothing, so the values are 2 and b's weight, the larger first.
  for (const auto& [point, expected] : {std::pair(0, std::array{2, 1}), {1, {3, 2}}}) {
    for (const int l : {0, 1}) {
      EXPECT_NEAR(swept.points.at(point).singular_values.at(l), expected[l], 1e-4);
      EXPECT_NEAR(swept.points.at(point).closed_form[l], expected[l], 1e-4);
    }
  }
}

TEST_F(Pipeline, SplitsWithoutPartingAnAssertionFromItsMirror) {
  std::string all;
  for (int a = 0; a < 12; ++a) {
    for (int b = 0; b < 12; ++b) all += a != b ? fmt::format("c{}\tR\tc{}\n", a, b) : "";
  }
  const SplitCounts counts = split(
      comm,
      recipe::make_recipe({folder.write("all.tsv", all)}, {{"output", {folder.path() / "p"}}}), 0.2,
      0.2);
  EXPECT_EQ(counts.train + counts.valid + counts.test, 12 * 11);
  EXPECT_GT(counts.test, 0);
  const std::string test = "\n" + testing::read_file(folder.path() / "p/test.tsv");
  for (const std::string& line : blendspace::split(trimmed(test), '\n')) {
    const std::vector<std::string> fields = blendspace::split(line, '\t');
    EXPECT_NE(test.find("\n" + fields.at(2) + "\tR\t" + fields.at(0) + "\n"), std::string::npos);
  }
}

TEST_F(Pipeline, SortsPairsAcrossTheRanks) {
  const StringPairs pairs = share_of({{"b", "2"}, {"a", "9"}, {"b", "1"}, {"b", "2"}});
  EXPECT_EQ(gathered(sorted_pairs(comm, pairs, KeptPairs::all_distinct)),
            (std::vector<std::string>{"a=9", "b=1", "b=2"}));
  EXPECT_EQ(gathered(sorted_pairs(comm, pairs, KeptPairs::first_of_key)),
            (std::vector<std::string>{"a=9", "b=1"}));
}

TEST_F(Pipeline, GivesKeptTextBack) {
  const store::Scratch stored(comm, folder.path() / "t.h5", [&](parallel::ArraySink& sink) {
    save_kept_text(sink, 0, share_of({{"z", "Z\nzebra"}, {"e", "\n"}, {"a", "\nant"}}));
  });
  EXPECT_EQ(gathered(load_kept_text(comm, stored.reader().file(), 0)),
            (std::vector<std::string>{"a=\nant", "e=\n", "z=Z\nzebra"}));
}

TEST_F(Pipeline, AnIdentityHasTheOptionsThatShapeTheResult) {
  recipe::Recipe recipe = recipe_of("a", "r\tx\t1\n");
  const std::vector<model::SourceSummary> sources{{.name = "m"}};
  const std::string before = identity(comm, recipe, sources);
  recipe.tolerance /= 10;
  recipe.output = "elsewhere.h5";
  EXPECT_EQ(identity(comm, recipe, sources), before);
  recipe.seed += 1;
  EXPECT_EQ(first_difference(before, identity(comm, recipe, sources)), "--seed");
}

TEST(Defaults, FollowWhatASourceHolds) {
  using recipe::Normalize;
  const auto resolved = [](model::Content content, const recipe::Settings& settings) {
    recipe::Recipe recipe = recipe::make_recipe({"s=file"}, settings);
    resolve_defaults(recipe, std::array{model::SourceSummary{.content = content}});
    return std::pair(recipe.sources[0].normalize, recipe.sources[0].neighbours.value());
  };
  EXPECT_EQ(resolved(model::Content::assertions, {}), std::pair(Normalize::sums, 1.2));
  EXPECT_EQ(resolved(model::Content::assertions, {{"classic", {}}}),
            std::pair(Normalize::both, 0.0));
  EXPECT_EQ(resolved(model::Content::documents, {}), std::pair(Normalize::logentropy, 0.0));
  EXPECT_EQ(resolved(model::Content::documents, {{"method", {"lda"}}}),
            std::pair(Normalize::none, 0.0));
}

}  // namespace
}  // namespace blendspace::pipeline
