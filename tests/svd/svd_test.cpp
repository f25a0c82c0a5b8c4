#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>

#include "svd/against_lapack.hpp"

namespace blendspace::svd {

class AgainstLapack : public ::testing::TestWithParam<int> {
 protected:
  Random random{static_cast<std::uint64_t>(GetParam())};
  const Index rank = 1 + static_cast<Index>(random.below(45));
  const Index size = 330 + static_cast<Index>(random.below(100));
};

TEST_P(AgainstLapack, Tall) { expect_as_lapack(random_matrix(random, 2 * size, size, 0.02), rank); }
TEST_P(AgainstLapack, Wide) { expect_as_lapack(random_matrix(random, size, 2 * size, 0.02), rank); }
TEST_P(AgainstLapack, Tiny) { expect_as_lapack(random_matrix(random, 1 + GetParam(), 3), rank); }

TEST_P(AgainstLapack, RankDeficient) {
  const Dense left = random_matrix(random, size, 1 + rank / 2);
  expect_as_lapack(times(left, random_matrix(random, left.cols(), size, 0.2)), rank);
}

TEST_P(AgainstLapack, Clustered) {
  Dense matrix = 1e-5 * random_matrix(random, size, size, 0.01);
  for (Index i = 0; i < size; ++i) matrix(i, i) = 1 / (1 + std::floor(static_cast<double>(i) / 10));
  expect_as_lapack(matrix, rank);
}

TEST_P(AgainstLapack, BadlyScaled) {
  Dense matrix = random_matrix(random, size, size + 50, 0.05);
  for (Index i = 0; i < 6; ++i) matrix.row(i) *= std::pow(4 + GetParam(), 6 - i);
  expect_as_lapack(matrix * (GetParam() % 2 == 0 ? 1e-60 : 1e60), rank);
}

TEST_P(AgainstLapack, ManyCopiesOfOneValue) {
  Dense matrix = Dense::Zero(size, size);
  for (Index i = 0; i < size; ++i) matrix(i, i) = i < 40 ? 2 : i < 43 ? 3 : 1.9 * random.uniform();
  expect_as_lapack(matrix, 30 + rank / 2);
  expect_as_lapack(matrix, 20, GetParam() % 2 == 0 ? "cross" : "trlanczos");
}

/// Values that lie so close need restarts, through which a loss of orthogonality could build up.
TEST_P(AgainstLapack, SlowlyFalling) {
  constexpr Index count = 700;
  Dense matrix = 1e-3 * random_matrix(random, count, count, 0.005);
  for (Index i = 0; i < count; ++i)
    matrix(i, i) = i < 2 ? 3 : std::pow(1 - static_cast<double>(i) / count, 0.05);
  expect_as_lapack(matrix, {.rank = rank, .tolerance = GetParam() % 2 == 0 ? 1e-5 : 1e-10});
}

TEST_P(AgainstLapack, Randomized) {
  Dense matrix = random_matrix(random, size, 60, 0.2);
  for (Index j = 0; j < matrix.cols(); ++j) matrix.col(j) *= std::pow(0.8, j);
  expect_as_lapack(matrix, 5, "randomized");
}

INSTANTIATE_TEST_SUITE_P(Seeds, AgainstLapack, ::testing::Range(0, 5));

}  // namespace blendspace::svd
