#include <gtest/gtest.h>

#include <cmath>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "core/random.hpp"
#include "recipe/settings.hpp"

namespace blendspace::recipe {

TEST(Recipe, TomlGivesSourcesAndBridges) {
  const Recipe recipe = from_toml(R"(version = 1
rank = 20
labels = "fold"
[source.en]
path = ["shards", "/data/more.tsv"]
[source.fr]
path = "fr.tsv"
weight = 0.5
[bridge."en:fr"]
path = "links.tsv"
)",
                                  "r.toml", "/home");
  EXPECT_EQ(recipe.rank, 20);
  EXPECT_EQ(recipe.part_names(), (std::vector<std::string>{"en", "fr", "en:fr"}));
  EXPECT_EQ(recipe.sources[0].reading.paths,
            (std::vector<std::string>{"/home/shards", "/data/more.tsv"}));
  EXPECT_EQ(recipe.sources[1].reading.labels, Labels::fold);
  EXPECT_EQ(recipe.sources[1].weight, 0.5);
}

TEST(Recipe, WhatItCannotTakeIsRefused) {
  for (const char* toml :
       {"version = 1\nrnak = 3", "version = 1\nrank = 0", "version = 1\nmethod = 'nmf'",
        "version = 99", "version = 1\n[source.a]\nweight = -1"})
    EXPECT_THROW(from_toml(toml, "r.toml"), Error) << toml;
}

TEST(Recipe, AValueIsForOneSourceOrForAll) {
  const Recipe recipe = make_recipe({"a=x.tsv", "b=y.tsv", "a=z.tsv"},
                                    {{"weight", {"3", "b=0.25"}}, {"method", {"lda"}}});
  EXPECT_EQ(recipe.sources[0].reading.paths, (std::vector<std::string>{"x.tsv", "z.tsv"}));
  EXPECT_EQ(recipe.sources[0].weight, 3);
  EXPECT_EQ(recipe.sources[1].weight, 0.25);
  EXPECT_EQ(recipe.method, Method::lda);
  EXPECT_THROW(make_recipe({"a=x.tsv"}, {{"weight", {"c=2"}}}), UsageError);
}

TEST(Recipe, NumbersAndPathsSurviveWriting) {
  Random random(3);
  for (int trial = 0; trial < 50; ++trial) {
    Recipe recipe = make_recipe({"a=/x \"y\"\\z\u00e9.tsv"}, {});
    recipe.sources[0].weight = std::exp(40 * random.uniform() - 20);
    recipe.seed = static_cast<Index>(random.next() >> 12);
    const Recipe again = from_toml(to_toml(recipe), "r.toml");
    EXPECT_EQ(again.sources[0].weight, recipe.sources[0].weight);
    EXPECT_EQ(again.seed, recipe.seed);
    EXPECT_EQ(again.sources[0].reading.paths, recipe.sources[0].reading.paths);
  }
}

TEST(Recipe, SizesArePowersOf1024) {
  EXPECT_EQ(parse_bytes("4G"), 4.0 * 1024 * 1024 * 1024);
  EXPECT_EQ(parse_bytes("1.5 MiB"), 1.5 * 1024 * 1024);
  EXPECT_THROW(parse_bytes("much"), UsageError);
}

}  // namespace blendspace::recipe
