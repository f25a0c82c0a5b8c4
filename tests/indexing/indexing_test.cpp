#include "indexing/indexing.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>
#include <set>

#include "ann/inverted_file.hpp"
#include "core/random.hpp"
#include "store/scratch.hpp"

namespace blendspace::indexing {
namespace {

constexpr Index items = 6000;
constexpr std::size_t width = 20;
constexpr Index wanted = 10;

/// Near one of 40 centres, at any length from 1 to 3. Every 50th is zero.
std::vector<float> vector_of(Index item) {
  std::vector<float> vector(32, 0.0F);
  Random centre(item % 40);
  Random own(mix(item));
  const double length = item % 50 == 0 ? 0 : 1 + 2 * own.uniform();
  for (std::size_t i = 0; i < width; ++i)
    vector[i] = static_cast<float>(length * (centre.uniform() - 0.5 + (own.uniform() - 0.5) / 2));
  return vector;
}

double product_of(const std::vector<float>& one, const std::vector<float>& other) {
  return std::inner_product(one.begin(), one.end(), other.begin(), 0.0);
}

store::Scratch indexed(parallel::Comm comm) {
  return {comm, [&](parallel::ArraySink& sink) {
            write_inverted_file(sink, "/index", parallel::Partition::even(comm, items), width, 1,
                                [](Index item, std::span<float> out) {
                                  std::copy_n(vector_of(item).begin(), width, out.begin());
                                });
          }};
}

TEST(InvertedFile, FindsNearlyAllThatAScanFindsInATenthOfTheVectors) {
  const store::Scratch file = indexed(parallel::Comm::world());
  const ann::InvertedFile index(file.reader().file(), "/index");
  std::vector<std::vector<float>> all;
  for (Index item = 0; item < items; ++item) all.push_back(vector_of(item));
  const auto allows = [](std::uint32_t item) { return item % 3 != 0; };
  for (const bool is_by_cosine : {false, true}) {
    Index recalled = 0;
    for (Index asked = 1; asked <= 20; ++asked) {
      const std::vector<float> query = vector_of(items + asked);
      const auto exact = [&](Index item) {
        return product_of(query, all[item]) /
               (is_by_cosine ? std::sqrt(product_of(all[item], all[item])) : 1);
      };
      Best scanned(wanted);
      for (Index item = 0; item < items; ++item) {
        if (allows(item) && item % 50 != 0) scanned.offer(item, exact(item));
      }
      std::set<Index> expected;
      for (const Scored& each : scanned.take()) expected.insert(each.item);
      for (const auto& [item, score] :
           index.search({query, wanted, items / 10, allows, is_by_cosine})) {
        EXPECT_TRUE(allows(item));
        EXPECT_NEAR(score, exact(item), 0.02 * exact(item));
        recalled += static_cast<Index>(expected.count(item));
      }
    }
    EXPECT_GE(recalled, 18 * wanted) << is_by_cosine;
  }
}

TEST(InvertedFile, HoldsEachVectorOnceAndIsTheSameOnAnyRanks) {
  const store::Scratch together = indexed(parallel::Comm::world());
  const store::Scratch alone = indexed(parallel::Comm(MPI_COMM_SELF));
  const ann::IndexPaths paths("/index");
  const auto entries = together.reader().file().whole<std::uint32_t>(paths.entries);
  EXPECT_EQ(entries, alone.reader().file().whole<std::uint32_t>(paths.entries));
  std::set<std::uint32_t> held;
  for (std::size_t e = 0; e < entries.size(); e += 3) held.insert(entries[e]);
  EXPECT_EQ(held.size(), items - items / 50);
  EXPECT_EQ(entries.size(), 3 * held.size());
}

}  // namespace
}  // namespace blendspace::indexing
