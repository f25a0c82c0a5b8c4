#include "svd/block/partitioning.hpp"
#include "support/matrices.hpp"
#include "svd/block/condense.hpp"
#include "svd/block/gram.hpp"
#include "svd/svd.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace blendspace::svd {
namespace {

constexpr Index communities = 12;

/// Columns whose rows all lie in one community. Rows and columns take turns between those.
Dense planted(Random& random, Index rows, Index columns) {
  Dense matrix = Dense::Zero(rows, columns);
  for (Index j = 0; j < columns; ++j) {
    for (int cell = 0; cell < 1 + j % 11; ++cell) {
      const auto member = static_cast<Index>(random.below(rows / communities));
      matrix(member * communities + j % communities, j) = 1 + random.uniform();
    }
  }
  return matrix;
}

}  // namespace

class Partitioned : public ::testing::TestWithParam<int> {
 protected:
  Partitioned() { linalg::start_petsc(comm, {}); }

  const parallel::Comm comm = parallel::Comm::world();
  Random random{static_cast<std::uint64_t>(GetParam())};
};

TEST_P(Partitioned, TheProductIsThatOfTheMatrix) {
  const Index rows = 3 + Index{20} * GetParam();
  const Dense dense = random_matrix(random, rows, 2 * rows, 0.1 + 0.3 / static_cast<double>(rows));
  const Dense x = random_matrix(random, rows, lanes);
  const Dense expected = dense * (dense.transpose() * x);

  const TallMatrix matrix(distributed(dense), linalg::Centring::none);
  Gram<double> gram(matrix, true);
  const Index first = matrix.coordinates.begin();
  Panel<double> mine(matrix.coordinates.size() * lanes);
  for (Index i = 0; i < std::ssize(mine); ++i) mine[i] = x(first + i / lanes, i % lanes);
  const Panel<double> image =
      gram.natural(gram.polynomial(gram.placed(mine), std::array{0.0}, matrix.unit * matrix.unit));
  for (Index i = 0; i < std::ssize(image); ++i)
    EXPECT_NEAR(image[i], expected(first + i / lanes, i % lanes), 1e-12) << i;
}

TEST_P(Partitioned, CommunitiesComeTogetherAndTheLoadStaysEven) {
  const TallMatrix matrix(distributed(planted(random, 360, 3000)), linalg::Centring::none);
  const Twins apart(matrix);
  SparseLines<float> lines = condensed<float>(apart).lines;
  const double fair_cells = comm.sum<double>(lines.cells.size()) / comm.size();
  const IndexMap map = partition_lines(apart, lines);
  EXPECT_LE(comm.sum(map.ghosts.size()), comm.sum(matrix.ghosts.size()) / 2);
  EXPECT_NEAR(lines.cells.size() / fair_cells, 1, 0.15);
  EXPECT_NEAR(map.owned.size() * comm.size() / 360.0, 1, 0.08);
}

TEST_P(Partitioned, EstimatesAreWithinAPercent) {
  // The singular values of a diagonal matrix are its entries, whatever their signs.
  constexpr Index size = 900;
  Dense dense = Dense::Zero(size, size);
  for (Index i = 0; i < size; ++i)
    dense(i, i) = (i % 2 == 0 ? 7 : -7) / std::pow(1 + (i + GetParam()) % size, 0.2);
  EXPECT_NEAR(svd::estimate_largest_value(distributed(dense), GetParam()), 7, 0.07);
  const std::vector<double> values =
      svd::estimate_largest_values(distributed(dense), 10, GetParam());
  EXPECT_EQ(values.size(), 10);
  for (std::size_t i = 0; i < values.size(); ++i)
    EXPECT_NEAR(values[i] * std::pow(1 + i, 0.2), 7, 0.07);
  EXPECT_EQ(svd::estimate_largest_value(distributed(Dense::Zero(3, 4)), 1), 0);
}

INSTANTIATE_TEST_SUITE_P(Seeds, Partitioned, ::testing::Range(0, 4));

}  // namespace blendspace::svd
