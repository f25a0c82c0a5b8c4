#include <gtest/gtest.h>

#include <cmath>
#include <map>

#include "predict/likeness.hpp"
#include "predict/path_mining.hpp"
#include "predict/shortlist.hpp"
#include "support/graphs.hpp"

namespace blendspace::predict {
namespace {

std::vector<model::Feature> holders_of(const graph::Graph& graph, Slot slot) {
  std::vector<model::Feature> holders;
  for (Concept each = 0; each < graph.concepts(); ++each) {
    if (graph.run(each, slot).number >= 0) holders.push_back({.named = each});
  }
  return holders;
}

TEST(Walker, FindsWhatABruteForceSearchFinds) {
  const std::vector<Triple> triples = testing::random_triples(3, 150, 30, 2);
  const graph::Graph graph = testing::graph_of(triples, 30, 2);
  const std::vector bodies{body_of({forwards(0), backwards(1)})};
  Walker walker(graph, limits_of_learning);
  const RuleTree tree(bodies, forwards(1));
  for (Concept from = 0; from < 30; ++from) {
    std::map<Concept, double> expected;
    for (const Triple first : triples) {
      for (const Triple second : triples) {
        const Concept middle = first.end;
        if (first.start == from && first.relation == 0 && second.relation == 1 &&
            second.end == middle && middle != from && second.start != from &&
            second.start != middle)
          expected[second.start] += 1 / std::sqrt(graph.degree(middle));
      }
    }
    const std::span<const Arrival> arrivals = walker.walk(tree, from);
    EXPECT_EQ(arrivals.size(), expected.size());
    for (const Arrival& arrival : arrivals) EXPECT_NEAR(arrival.flow, expected[arrival.end], 1e-5);
  }
}

TEST(Walker, BoundsItsWorkAndKeepsThePathsOfMostFlow) {
  // 0 leads to one quiet middle, which comes last, and to 300 that each lead to 1,000 ends.
  std::vector<Triple> triples{{0, 0, 2000}, {2000, 1, 2001}};
  for (Concept middle = 1; middle <= 300; ++middle) {
    triples.push_back({0, 0, middle});
    for (Concept end = 400; end < 1400; ++end) triples.push_back({middle, 1, end});
  }
  const graph::Graph graph = testing::graph_of(triples, 2002, 2);
  Walker walker(graph, limits_of_learning);
  const std::span<const Arrival> arrivals =
      walker.walk(RuleTree(std::vector{body_of({forwards(0), forwards(1)})}, forwards(0)), 0);
  EXPECT_LT(walker.work(), limits_of_learning.most_work + 2000);
  EXPECT_EQ(std::ranges::count(arrivals, 2001, &Arrival::end), 1);
  EXPECT_EQ(arrivals.size(), 1001);
}

TEST(Walker, SamplesAHubAndAPathToItIsFoundFromTheOtherEnd) {
  constexpr Concept members = 3 * graph::most_followed_edges;
  std::vector<Triple> triples;
  for (Concept member = 1; member <= members; ++member) {
    triples.push_back({member, 0, 0});
    triples.push_back({member, 1, members + member});
  }
  const graph::Graph graph = testing::graph_of(triples, 2 * members + 1, 2);
  Walker walker(graph, limits_of_learning);
  const RuleTree tree(std::vector{body_of({backwards(0), forwards(1)})}, forwards(0));
  EXPECT_EQ(walker.walk(tree, 0).size(), 2000);

  graph::Neighbours around_hub(graph);
  around_hub.centre_on(0);
  std::vector<Body> found;
  const Index work = for_each_path(graph, limits_of_learning, members + 7, 0, around_hub,
                                   [&](const Path& path) { found.push_back(path.body); });
  EXPECT_EQ(found, std::vector{body_of({backwards(1), forwards(0)})});
  EXPECT_LT(work, 100);
}

TEST(MiningOnDemand, CountsAPlantedRule) {
  // Each of 40 people is born in a town of a land. 30 are its citizens, and 10 those of another.
  constexpr Relation born = 0;
  constexpr Relation lies = 1;
  constexpr Relation citizen = 2;
  std::vector<Triple> triples;
  for (Concept person = 0; person < 40; ++person) {
    triples.push_back({person, born, 40 + person});
    triples.push_back({40 + person, lies, 80 + person});
    triples.push_back({person, citizen, (person < 30 ? 80 : 120) + person});
  }
  const graph::Graph graph = testing::graph_of(triples, 160, 3);

  const MinedPaths mined =
      mine_on_demand(graph, forwards(citizen), holders_of(graph, forwards(citizen)));

  ASSERT_EQ(mined.bodies, std::vector{body_of({forwards(born), forwards(lies)})});
  EXPECT_EQ(mined.records[0].from[0].reached, 40);
  EXPECT_EQ(mined.records[0].from[0].right, 30);
  EXPECT_FLOAT_EQ(mined.records[0].best_confidence(), 30.0F / 45);
}

TEST(MiningOnDemand, TrustsNoRuleInNoise) {
  const graph::Graph graph = testing::graph_of(testing::random_triples(4, 3000, 500, 3), 500, 3);
  const MinedPaths mined = mine_on_demand(graph, forwards(0), holders_of(graph, forwards(0)));
  EXPECT_GT(mined.holders_tried, 50);
  for (const PathRecord& record : mined.records) EXPECT_LT(record.best_confidence(), 0.03);
}

TEST(Likeness, IsACosineOverRareEdges) {
  // 0 and 1 share an edge that two have, and all of 0, 1 and 2 one that three have.
  const std::vector<Triple> triples{{0, 0, 3}, {1, 0, 3}, {0, 0, 4}, {1, 0, 4}, {2, 0, 4}};
  const graph::Graph graph = testing::graph_of(triples, 5, 1);
  const std::vector<Scored> found = LikenessFinder(graph).analogues_of(0);
  ASSERT_EQ(found.size(), 2);
  EXPECT_EQ(found[0].item, 1);
  EXPECT_NEAR(found[0].score, (1 / std::log(3) + 1 / std::log(4)) / 3, 1e-6);
  EXPECT_NEAR(found[1].score, 1 / std::log(4) / std::sqrt(6), 1e-6);
}

TEST(Shortlist, KeepsEachAllowedAnswersBestPosition) {
  Shortlist shortlist(10);
  shortlist.add_list(std::vector<Scored>{{5, 0}, {2, 0}, {7, 0}});
  shortlist.vote(Shortlist::Vote::strong, 7, 1);
  shortlist.vote(Shortlist::Vote::strong, 9, 5);
  shortlist.vote(Shortlist::Vote::weak, 3, 1);
  shortlist.vote(Shortlist::Vote::weak, 4, 0.75F);
  shortlist.vote(Shortlist::Vote::weak, 4, 0.75F);
  std::map<Concept, Index> positions;
  for (const auto& [answer, position] :
       shortlist.take({0, forwards(0), [](Concept each) { return each != 9; }}))
    positions[answer] = position;
  EXPECT_EQ(positions, (std::map<Concept, Index>{{2, 1}, {3, 2}, {4, 0}, {5, 0}, {7, 0}}));
}

}  // namespace
}  // namespace blendspace::predict
