#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "blend/balance.hpp"
#include "blend/stored.hpp"
#include "core/random.hpp"
#include "graph/graph.hpp"
#include "model/array.hpp"
#include "model/schema.hpp"
#include "recipe/settings.hpp"
#include "store/writer.hpp"
#include "support/blends.hpp"
#include "support/shared_folder.hpp"

namespace blendspace::blend {
namespace {

/// The matrix's cells, by column and then by row.
std::vector<double> values_of(const Blend& blend) {
  const linalg::ColumnMatrix matrix =
      sum_blocks(blend, make_axes(blend, all_blocks(blend)), all_blocks(blend));
  return blend.comm.all_gather(std::vector(matrix.values.begin(), matrix.values.end()));
}

}  // namespace

TEST(Blend, AddsCellsThatShareLabels) {
  Blend blend = blend_of({{{"dog", 0, "bark", 1}, {"cat", 0, "purr", 2}}, {{"dog", 0, "bark", 4}}});
  blend.blocks[1].summary.weight = 0.5;
  // The columns name bark, cat, dog and purr.
  EXPECT_EQ(values_of(blend), (std::vector<double>{3, 2, 3, 2}));
}

TEST(Blend, NormalisesByBothNorms) {
  // Row x and column `x R _` have the norm 5, and each other line has one cell.
  const std::vector<double> values =
      values_of(blend_of({{{"x", 0, "y", 3}, {"x", 0, "z", 4}}}, recipe::Normalize::both));
  const std::vector<double> expected{3 / std::sqrt(15), 4 / std::sqrt(20), 3 / std::sqrt(15),
                                     4 / std::sqrt(20)};
  EXPECT_EQ(values.size(), expected.size());
  for (std::size_t i = 0; i < std::min(values.size(), expected.size()); ++i)
    EXPECT_NEAR(values[i], expected[i], 1e-14);
}

TEST(Blend, BalancingDividesByTheFirstSingularValue) {
  // These are 5 and 200, as the norms of each source's longest line.
  Blend blend = blend_of({{{"x", 0, "y", 3}, {"x", 0, "z", 4}}, {{"x", 1, "y", 200}}});
  const BlockBalance balance =
      balance_blocks(blend, recipe::make_recipe({"a=a", "b=b"}, {{"neighbours", {"0"}}}));
  EXPECT_NEAR(balance.weights.at(0), 1.0 / 5, 1e-6);
  EXPECT_NEAR(balance.weights.at(1), 1.0 / 200, 1e-8);
}

TEST(Blend, TheIndexHasEachAssertionFromBothEnds) {
  constexpr Index concepts = 30;
  const auto label = [](Index row) {
    return fmt::format("{}{:02}", row < concepts / 2 ? 'C' : 'c', row);
  };
  Random random(5);
  std::vector<Source> sources(2);
  std::map<std::tuple<Index, model::Slot, Index>, float> expected;
  for (Index i = 0; i < 600; ++i) {
    const Index start = i % concepts;
    const auto end = static_cast<Index>(random.next() % concepts);
    const auto relation = static_cast<LocalIndex>(random.next() % 2);
    sources[random.next() % 2].push_back({label(start), relation, label(end), 1});
    ++expected[{start, model::feature_slot(relation, model::Side::end), end}];
    ++expected[{end, model::feature_slot(relation, model::Side::start), start}];
  }
  const Blend blend = blend_of(sources);
  const testing::SharedFolder folder;
  store::Writer writer(blend.comm, folder.path() / "m.h5");
  recipe::Recipe recipe;
  recipe.sources.resize(2);
  save_indexes(writer, blend, make_axes(blend, all_blocks(blend)), recipe,
               std::vector<model::SourceSummary>(2));
  writer.commit();

  const model::File file(folder.path() / "m.h5");
  const graph::Graph graph(file, {static_cast<Relation>(blend.relations.size())});
  decltype(expected) found;
  std::set<std::pair<model::Slot, Index>> features;
  for (Index row = 0; row < concepts; ++row) {
    graph.for_each_edge(row, [&](const graph::Edge& edge) {
      EXPECT_TRUE(graph.run(row, edge.slot).has(edge.end));
      found[{row, edge.slot, edge.end}] = edge.weight;
      features.emplace(edge.slot, row);
    });
  }
  EXPECT_EQ(found, expected);

  const model::Array<model::Feature, std::uint64_t> listed(file, model::schema::feature_entries);
  EXPECT_TRUE(std::ranges::equal(
      listed.span(0, listed.size()), features, {},
      [](const model::Feature& feature) { return std::pair(feature.slot, feature.named); }));
  // Only the capitals are changed by folding.
  const model::Strings spellings(file, model::schema::spelling_keys);
  EXPECT_EQ(spellings.size(), concepts / 2);
  EXPECT_EQ(spellings[3], "c03");
}

}  // namespace blendspace::blend
