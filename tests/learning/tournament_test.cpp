#include "learning/factors/tournament.hpp"

#include <gtest/gtest.h>

#include <cstdlib>
#include <set>

namespace blendspace::learning {
namespace {

TEST(Tournament, EveryTwoPartitionsMeetInTheRoundThatItNames) {
  for (const Index lanes : {1, 4, 12}) {
    const Tournament tournament(lanes, 7);
    std::set<std::pair<Index, Index>> met;
    for (Index round = 0; round < tournament.rounds(); ++round) {
      for (Index lane = 0; lane < lanes; ++lane) {
        const auto [one, other] = tournament.partitions_in(lane, round);
        EXPECT_EQ(tournament.lane_of(one, round), lane);
        EXPECT_EQ(tournament.lane_of(other, round), lane);
        EXPECT_EQ(tournament.round_of(one, other, 0), round);
        EXPECT_EQ(tournament.round_of(other, one, 0), round);
        EXPECT_LE(std::abs(tournament.lane_of(one, round + 1) - lane), 1);
        met.insert(std::minmax(one, other));
      }
    }
    EXPECT_EQ(met.size(), lanes * (2 * lanes - 1));
  }
}

TEST(Tournament, GivesEachConceptAPlaceOfItsOwn) {
  const Tournament tournament(4, 3);
  const Tournament next(4, 4);
  int moved = 0;
  for (Concept each = 0; each < 800; ++each) {
    EXPECT_EQ(tournament.concept_at(tournament.partition_of(each), tournament.row_of(each)), each);
    moved += tournament.partition_of(each) != next.partition_of(each) ? 1 : 0;
  }
  EXPECT_GT(moved, 600);
}

}  // namespace
}  // namespace blendspace::learning
