#include <gtest/gtest.h>

#include <cmath>
#include <map>

#include "blend/balance.hpp"
#include "blend/blend.hpp"
#include "blend/steps.hpp"
#include "core/error.hpp"
#include "recipe/settings.hpp"
#include "support/blends.hpp"

namespace blendspace::blend {
namespace {

using recipe::Normalize;

/// By `row: column`, with spaces for the tabs of a column's label.
using Cells = std::map<std::string, double>;

/// All ranks' cells, normalised if the block has its scales.
Cells cells_of(const Blend& blend, const Block& block, bool is_normalized = false) {
  const StringTable rows = blend.halo->fetch(blend.names.owned);
  std::vector<std::string> names;
  block.for_each_cell([&](ColumnKey key, LocalIndex row, double /*value*/) {
    names.push_back(std::string(rows[row]) + ": " + ColumnLabel(blend, key).str());
    std::ranges::replace(names.back(), '\t', ' ');
  });
  std::vector<double> values;
  if (!is_normalized) values.assign(block.values.begin(), block.values.end());
  for (std::size_t j = 0; j < block.keys.size() && is_normalized; ++j)
    for_each_normalized(block, j,
                        [&](LocalIndex /*row*/, double value) { values.push_back(value); });
  names = blend.comm.all_gather(names);
  values = blend.comm.all_gather(values);
  Cells cells;
  for (std::size_t i = 0; i < names.size(); ++i) cells[names[i]] = values[i];
  return cells;
}

/// The matrix [3 4; 0 12], whose three cells are expected by rows.
void expect_normalized(Normalize scheme, const std::array<double, 3>& expected) {
  const Blend blend = blend_of_cells({{3, 4}, {0, 12}}, scheme);
  const Cells cells = cells_of(blend, blend.blocks[0], true);
  EXPECT_EQ(cells.size(), 3);
  for (std::size_t i = 0; const auto& [name, value] : cells)
    EXPECT_NEAR(value, expected.at(i++), 1e-14) << name;
}

TEST(Normalize, ByNormsAndSums) {
  expect_normalized(Normalize::rows, {0.6, 0.8, 1});
  expect_normalized(Normalize::columns, {1, 4 / std::sqrt(160), 12 / std::sqrt(160)});
  // Each sum gains 3.
  expect_normalized(Normalize::sums,
                    {3 / std::sqrt(10 * 6), 4 / std::sqrt(10 * 19), 12 / std::sqrt(15 * 19)});
}

TEST(Normalize, TfIdfIsSmoothedAndHasUnitColumns) {
  const double rare = 12 * (1 + std::log(3.0 / 2));
  expect_normalized(Normalize::tfidf, {1, 4 / std::hypot(4, rare), rare / std::hypot(4, rare)});
}

TEST(Normalize, LogEntropyDampsARowThatIsSpreadOut) {
  const double entropy = -3.0 / 7 * std::log(3.0 / 7) - 4.0 / 7 * std::log(4.0 / 7);
  const double spread = std::log(5) * (1 - entropy / std::log(3));
  const double length = std::hypot(spread, std::log(13));
  expect_normalized(Normalize::logentropy, {1, spread / length, std::log(13) / length});
  EXPECT_THROW(blend_of_cells({{3, 4}, {0, -1}}, Normalize::logentropy), InputError);
}

TEST(Normalize, StandardDeviationsCountTheUnstoredZeros) {
  expect_normalized(Normalize::standard, {3 / 1.5, 4 / 4.0, 12 / 4.0});
}

TEST(Prune, LeavesTheCoreAfterAChainOfRemovals) {
  // A triangle with a tail, which goes one concept at a time. A loop counts once.
  Blend blend = blend_of({{{"a", 0, "b", 1},
                           {"b", 0, "c", 1},
                           {"c", 0, "a", 1},
                           {"c", 0, "d", 1},
                           {"d", 0, "e", 1},
                           {"e", 0, "f", 1},
                           {"z", 0, "z", 1}}});
  EXPECT_EQ(prune(blend, blend.blocks[0], model::Content::assertions, 2), 8);
  EXPECT_EQ(cells_of(blend, blend.blocks[0]), (Cells{{"a:  R b", 1},
                                                     {"b:  R c", 1},
                                                     {"c:  R a", 1},
                                                     {"b: a R ", 1},
                                                     {"c: b R ", 1},
                                                     {"a: c R ", 1}}));
}

TEST(Prune, DropsRowsThatAreInTooManyColumns) {
  Blend blend = blend_of_cells({{1, 1, 1, 0}, {2, 0, 0, 3}});
  drop_common_rows(blend, blend.blocks[0], 0.5);
  EXPECT_EQ(cells_of(blend, blend.blocks[0]), (Cells{{"rb: ca", 2}, {"rb: cd", 3}}));
}

TEST(Neighbours, SumAllRelationsAndListTheConceptByTheirNorm) {
  const Blend blend = blend_of({{{"x", 0, "y", 1}, {"y", 1, "x", 2}, {"x", 0, "z", 4}}});
  EXPECT_EQ(cells_of(blend, neighbour_block(blend, blend.blocks[0])), (Cells{{"x:   x", 5},
                                                                             {"y:   x", 3},
                                                                             {"z:   x", 4},
                                                                             {"x:   y", 3},
                                                                             {"y:   y", 3},
                                                                             {"x:   z", 4},
                                                                             {"z:   z", 4}}));
}

TEST(Mirrors, TheStrongerDirectionOfASymmetricRelationCounts) {
  Blend blend = blend_of({{{"x", 0, "y", 1}, {"y", 0, "x", 2}, {"x", 1, "y", 7}}});
  add_mirrors(blend, {true, false}, blend.blocks[0]);
  EXPECT_EQ(cells_of(blend, blend.blocks[0]), (Cells{{"x:  R y", 2},
                                                     {"y:  R x", 2},
                                                     {"x: y R ", 2},
                                                     {"y: x R ", 2},
                                                     {"x:  S y", 7},
                                                     {"y: x S ", 7}}));
}

/// Two sources, and as a third block the `links` from the first to the second.
Blend bridged(const Source& links) {
  Blend blend = blend_of({{{"a:dog", 0, "a:bark", 1}}, {{"b:chien", 1, "b:os", 3}}, links});
  // A link is a cell in the row of its first concept and a column of its second.
  keep_cells(blend.blocks[2], [](ColumnKey key, LocalIndex /*row*/, double /*value*/) {
    return model::open_side(slot_in(key)) == model::Side::start;
  });
  const recipe::Recipe recipe = recipe::make_recipe(
      {"a=a", "b=b"}, {{"bridge", {"a:b=links"}}, {"bridge-layout", {"normal"}}});
  model::Description description;
  lay_bridges(blend, recipe, description);
  return blend;
}

TEST(Bridges, CopyARowOfTheSecondSourceToWhatIsLinkedToIt) {
  // Beside the link, a pair with an unknown concept, and a non-match.
  const Blend blend =
      bridged({{"a:dog", 0, "b:chien", 0.5}, {"a:cat", 0, "b:os", 1}, {"a:bark", 0, "b:os", -1}});
  EXPECT_EQ(cells_of(blend, blend.blocks[2]), (Cells{{"a:dog:  S b:os", 1.5}}));
}

TEST(Bridges, LinksThatAreTheWrongWayRoundAreRefused) {
  EXPECT_THROW(bridged({{"b:chien", 0, "a:dog", 1}}), InputError);
}

TEST(Balance, EnergyDividesByTheNormOfTheSingularValuesAndThenWeightsApply) {
  // Each assertion is two cells, each alone in its row and its column.
  Blend blend = blend_of({{{"w", 0, "x", 3}, {"y", 0, "z", 4}}, {{"w", 1, "x", 10}}});
  const recipe::Recipe recipe = recipe::make_recipe(
      {"a=a", "b=b"}, {{"neighbours", {"0"}}, {"balance", {"energy"}}, {"weight", {"b=2"}}});
  model::Description description;
  apply_weights(blend, recipe, balance_blocks(blend, recipe), description);
  EXPECT_NEAR(blend.blocks[0].summary.weight, 1 / std::sqrt(50), 1e-6);
  EXPECT_NEAR(blend.blocks[1].summary.weight, 2 / std::sqrt(200), 1e-6);
}

}  // namespace
}  // namespace blendspace::blend
