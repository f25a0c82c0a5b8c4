#include <gtest/gtest.h>

#include <cmath>

#include "report/layout.hpp"
#include "report/report.hpp"
#include "support/files.hpp"

namespace blendspace::report {
namespace {

float distance(Point a, Point b) { return std::hypot(a.x - b.x, a.y - b.y); }

TEST(Layout, KeepsGroupsTogetherAndApart) {
  // A thing's neighbours are the others with its remainder by 3.
  constexpr Index count = 18;
  NeighbourLists lists(count);
  for (Index i = 0; i < count; ++i) {
    for (Index step = 3; step < count; step += 3) lists[i].push_back((i + step) % count);
  }
  const std::vector<Point> points = lay_out({lists});
  const std::vector<Index> clusters = cluster(points, 3);
  float widest_within = 0;
  float closest_between = 2;
  for (Index i = 0; i < count; ++i) {
    EXPECT_TRUE(points[i].x >= 0 && points[i].x <= 1 && points[i].y >= 0 && points[i].y <= 1);
    for (Index j = 0; j < i; ++j) {
      EXPECT_EQ(clusters[i] == clusters[j], i % 3 == j % 3);
      if (i % 3 == j % 3) {
        widest_within = std::max(widest_within, distance(points[i], points[j]));
      } else {
        closest_between = std::min(closest_between, distance(points[i], points[j]));
      }
    }
  }
  EXPECT_LT(widest_within, closest_between);
}

TEST(Layout, PartsPointsThatCoincide) {
  std::vector<Point> points(4, Point{0.5F, 0.5F});
  make_room(points, 0.4F);
  // An even grid gives four points 0.5 each.
  for (std::size_t i = 0; i < points.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) EXPECT_GT(distance(points[i], points[j]), 0.4 * 0.5 - 1e-3);
  }
}

class Page : public ::testing::Test {
 protected:
  std::string page_of(const std::string& fixture) const {
    write_model_page(query::Session(testing::project_root() / "tests/fixtures" / fixture), path);
    return testing::read_file(path);
  }

  testing::ScratchFolder folder;
  std::string path = folder.path() / "page.html";
};

TEST_F(Page, LetsNoNameEndItsScript) {
  write_sweep_page({.varied = "</script><b>"}, path);
  const std::string page = testing::read_file(path);
  EXPECT_EQ(page.find("</script><b>"), std::string::npos);
  EXPECT_NE(page.find("\\u003c/script>\\u003cb>"), std::string::npos);
}

TEST_F(Page, MapsConceptsAndNamesNoInputFile) {
  const std::string page = page_of("format-2/svd.h5");
  EXPECT_NE(page.find(R"("label":"dog")"), std::string::npos);
  EXPECT_EQ(page.find("common-sense.tsv"), std::string::npos);
}

TEST_F(Page, ShowsPhrasesOnlyIfTheyGiveNothingAway) {
  EXPECT_NE(page_of("format-2/text.h5").find("\"interest rate\""), std::string::npos);
  EXPECT_EQ(page_of("format-2/word-order.h5").find("\"phrases\":[\""), std::string::npos);
}

}  // namespace
}  // namespace blendspace::report
