#include <gtest/gtest.h>

#include <cmath>
#include <tuple>

#include "graph/extension.hpp"
#include "graph/features.hpp"
#include "graph/statements.hpp"
#include "support/files.hpp"
#include "support/graphs.hpp"

namespace blendspace::graph {
namespace {

std::string fixture(const std::string& name) {
  return testing::project_root() / "tests/fixtures" / name;
}

using Listed = std::vector<std::tuple<Concept, Slot, Concept, float>>;

/// The sources' edges with their weights.
Listed listed(const Graph& graph) {
  Listed all;
  for (Concept from = 0; from < graph.concepts(); ++from) {
    graph.for_each_edge(from, [&](const Edge& edge) {
      if (!graph.codes.is_derived(relation_of(edge.slot)))
        all.emplace_back(from, edge.slot, edge.end, edge.weight);
    });
  }
  return all;
}

TEST(Graph, HasJustItsTriplesFromBothEnds) {
  // More concepts than are checked together.
  constexpr Concept concepts = 600;
  const std::vector<Triple> triples = testing::random_triples(1, 3000, concepts, 3);
  const Graph graph = testing::graph_of(triples, concepts, 3);
  std::vector<Index> degrees(concepts, 0);
  for (const Triple triple : triples) {
    EXPECT_TRUE(graph.run(triple.end, backwards(triple.relation)).has(triple.start));
    ++degrees[triple.start];
    ++degrees[triple.end];
  }
  for (const Triple triple : testing::random_triples(2, 3000, concepts, 3))
    EXPECT_EQ(graph.has(triple), std::ranges::binary_search(triples, triple));
  for (Concept each = 0; each < concepts; ++each) {
    EXPECT_EQ(graph.stated_degree(each), degrees[each]);
    EXPECT_EQ(graph.is_stated(each), degrees[each] > 0);
  }
  EXPECT_TRUE(graph.run(concepts, forwards(0)).ends.empty());
  EXPECT_EQ(graph.stated_degree(-1), 0);
}

TEST(EdgeMaker, WeighsSourcesAndPutsDenialsLast) {
  recipe::Recipe recipe;
  recipe.sources.resize(2);
  recipe.sources[1].weight = 0.5;
  const std::vector<model::SourceSummary> sources(2);
  // The mean log values are log 2 and log 4.
  const std::vector<LogSum> totals{{std::log(2.0), 1}, {std::log(4.0), 1}};
  EdgeMaker maker(recipe, sources, {1}, totals);
  const std::vector<SourceEdge> statements{
      {forwards(0), 0, 7, {-1}}, {forwards(0), 0, 8, {1}}, {forwards(0), 1, 8, {3}}};

  const std::span<const Edge> edges = maker.edges_of(statements);

  ASSERT_EQ(edges.size(), 2);
  EXPECT_EQ(std::tuple(edges[0].slot, edges[0].end, edges[0].weight, edges[0].sources),
            std::tuple(forwards(0), 8, 4, 0b11));
  EXPECT_NEAR(edges[0].strength, 1 + 0.5, 1e-6);
  EXPECT_EQ(std::tuple(relation_of(edges[1].slot), edges[1].end, edges[1].weight),
            std::tuple(RelationCodes{1}.denial_of(0), 7, -1));
}

class StoredGraph : public ::testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(Formats, StoredGraph,
                         ::testing::Values("format-1/svd.h5", "format-1/bridged.h5",
                                           "format-2/svd.h5", "format-2/learned.h5",
                                           "format-3/svd.h5", "format-3/learned.h5"));

TEST_P(StoredGraph, HasWhatTheBlocksState) {
  const model::StoredModel model(fixture(GetParam()));
  const Statements statements(model);
  const OpenGraph graph(model, statements);
  Listed expected;
  for (Concept from = 0; from < graph->concepts(); ++from) {
    statements.for_each_testimony(from, [&](std::span<const SourceEdge> stated,
                                            const model::Testimony& testimony) {
      const Slot slot = stated[0].slot;
      expected.emplace_back(from, testimony.weight() > 0 ? slot : graph->codes.denial_of_slot(slot),
                            stated[0].other, testimony.weight());
    });
  }
  std::ranges::sort(expected);
  EXPECT_GT(expected.size(), 20);
  EXPECT_EQ(listed(*graph), expected);
}

TEST_P(StoredGraph, HasAFeatureForEachRun) {
  const model::StoredModel model(fixture(GetParam()));
  const Statements statements(model);
  const OpenGraph graph(model, statements);
  const Features features(model);
  for (Concept from = 0; from < graph->concepts(); ++from) {
    graph->for_each_stated_run(from, [&](const graph::Run& run) {
      const model::Item feature = features.find(from, run.slot);
      ASSERT_NE(feature, model::no_item);
      const std::string relation = "\t" + model.relations[relation_of(run.slot)] + "\t";
      EXPECT_EQ(model.label(feature), model::open_side(run.slot) == model::Side::start
                                          ? relation + model.label(from)
                                          : model.label(from) + relation);
    });
  }
}

TEST(Graph, WithAnExtensionIsTheGraphOfAllTriples) {
  constexpr Concept stored_concepts = 30;
  constexpr Concept concepts = 36;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    std::vector<Triple> all = testing::random_triples(seed, 80, stored_concepts, 3);
    const Graph stored = testing::graph_of(all, stored_concepts, 3);
    std::vector<Addition> additions;
    for (const Triple triple : testing::random_triples(~seed, 12, concepts, 3)) {
      additions.push_back({triple, 1});
      all.push_back(triple);
    }
    std::ranges::sort(all);
    erase_repeats(all);
    const Extension extension = extension_of(stored, concepts, additions);
    const Graph extended = stored.with(extension);
    const Graph expected = testing::graph_of(all, concepts, 3);
    EXPECT_EQ(listed(extended), listed(expected));
    for (Concept each = 0; each < concepts; ++each) {
      EXPECT_EQ(extended.degree(each), expected.degree(each));
      EXPECT_EQ(extended.stated_degree(each), expected.stated_degree(each));
    }
    EXPECT_TRUE(std::ranges::all_of(all, [&](Triple triple) { return extended.has(triple); }));
  }
}

}  // namespace
}  // namespace blendspace::graph
