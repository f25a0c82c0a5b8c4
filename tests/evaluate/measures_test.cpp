#include "evaluate/measures.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <vector>

namespace blendspace::evaluate {

TEST(Rank, NineTiedCandidatesRankFifth) {
  EXPECT_EQ(tie_aware_rank(std::vector(8, 0.5F), 0.5F), 5);
}
TEST(Rank, FilteredRivalsDoNotCount) {
  EXPECT_EQ(tie_aware_rank(std::vector{2.0F, std::numeric_limits<float>::quiet_NaN(), 0.0F}, 1), 2);
}
TEST(Spearman, TiesShareTheirRank) {
  EXPECT_NEAR(spearman({{1, 1}, {2, 2}, {2, 3}, {9, 4}}), 4.5 / std::sqrt(4.5 * 5), 1e-12);
}
TEST(Agreement, CountsATieAsHalf) {
  EXPECT_EQ(order_agreement({{0, 0}, {2, 0}, {2, 1}, {3, 1}}), 3.5 / 4);
}
TEST(Threshold, LiesBetweenTheClasses) {
  EXPECT_EQ(best_threshold({{1, 0}, {2, 0}, {4, 1}, {5, 1}}), 3);
}

TEST(Measures, TiesCountAsTheMeanOverTheirOrders) {
  // One relevant result, and then a tie of three with two more.
  std::vector<int> relevant{1, 0, 1, 1};
  double precisions = 0;
  double within_two = 0;
  double orders = 0;
  do {
    double hits = 0;
    for (int place = 1; place <= 4; ++place)
      precisions += relevant[place - 1] != 0 ? ++hits / place : 0;
    within_two += relevant[0] + relevant[1];
    ++orders;
  } while (std::next_permutation(relevant.begin() + 1, relevant.end()));
  const std::vector<Tie> ties{{1, 1}, {3, 2}};
  EXPECT_NEAR(summed_precisions(ties), precisions / orders, 1e-12);
  EXPECT_NEAR(relevant_within(ties, 2), within_two / orders, 1e-12);
}

}  // namespace blendspace::evaluate
