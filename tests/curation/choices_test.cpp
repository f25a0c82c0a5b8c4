#include "curation/choices.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cmath>

namespace blendspace::curation {
namespace {

/// Of `count` examples with these options, the first `right[o]` have option o right, and so on.
std::vector<double> fitted(const std::vector<int>& right, int count) {
  const parallel::Comm comm(MPI_COMM_WORLD);
  Choices choices(right.size());
  for (int example = comm.rank(); example < count; example += comm.size()) {
    choices.begin(example);
    for (int option = 0, first = 0; option < std::ssize(right); first += right[option++]) {
      std::vector<float> features(right.size(), 0);
      features[option] = 1;
      choices.add(features, 0, example >= first && example < first + right[option]);
    }
  }
  const std::vector<double> zeros(right.size(), 0);
  return choices.fit(comm, zeros, 1000, zeros);
}

TEST(Choices, GivesEachOptionItsLogOddsAgainstNone) {
  const std::vector<double> weights = fitted({6000, 3000}, 10'000);
  EXPECT_NEAR(weights[0], std::log(6.0), 0.02);
  EXPECT_NEAR(weights[1], std::log(3.0), 0.02);
}

TEST(Choices, StaysFiniteWhereAnOptionIsNeverRight) {
  const double weight = fitted({0}, 100).front();
  EXPECT_LT(weight, -5);
  EXPECT_GT(weight, -30);
}

}  // namespace
}  // namespace blendspace::curation
