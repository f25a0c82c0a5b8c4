#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "core/error.hpp"
#include "linalg/panel.hpp"
#include "linalg/tall_matrix.hpp"
#include "support/matrices.hpp"

namespace blendspace::linalg {
namespace {

using parallel::Comm;
using parallel::Partition;

Dense gathered(const ColumnMatrix& matrix) {
  Dense dense = Dense::Zero(matrix.rows.total(), matrix.columns.total());
  for (Index j = 0; j < matrix.columns.size(); ++j) {
    for (std::size_t i = matrix.starts[j]; i < matrix.starts[j + 1]; ++i)
      dense(matrix.touched_rows[matrix.cell_rows[i]], matrix.columns.begin() + j) +=
          matrix.values[i];
  }
  sum_in_place(matrix.comm, dense);
  return dense;
}

/// With its unit and its centring, and with a column for each line.
Dense gathered(const TallMatrix& matrix) {
  const Index owned = matrix.coordinates.size();
  Buffer<double> shifts = matrix.coordinate_shift;
  shifts.resize(owned, 0.0);
  const std::vector<double> all_shifts =
      matrix.comm.all_gather(std::vector(shifts.begin(), shifts.end()));
  Dense dense = Dense::Zero(matrix.coordinates.total(), matrix.lines.total());
  for (Index line = 0; line < matrix.lines.size(); ++line) {
    double* column = &dense(0, matrix.lines.begin() + line);
    matrix.for_each_cell(line, [&](Index at, double value) {
      column[at < owned ? matrix.coordinates.begin() + at : matrix.ghosts[at - owned]] += value;
    });
    for (Index i = 0; i < dense.rows() && matrix.is_centred(); ++i)
      column[i] -= matrix.line_shift[line] * all_shifts[i];
  }
  sum_in_place(matrix.comm, dense);
  return dense *= matrix.unit;
}

/// This rank's rows of `lanes` columns from `first` on.
Panel<double> panel_of(const Dense& dense, Index first = 0) {
  const auto rows = Partition::even(Comm::world(), dense.rows());
  Panel<double> panel(rows.size() * lanes);
  for (Index i = 0; i < std::ssize(panel); ++i)
    panel[i] = dense(rows.begin() + i / lanes, first + i % lanes);
  return panel;
}

TEST(ColumnMatrix, TransposesWhateverTheRanksHold) {
  Random random(1);
  // With two rows, some ranks get no column of the result.
  for (const Index rows : {2, 37}) {
    const Dense dense = random_matrix(random, rows, 23, 0.3);
    EXPECT_EQ(gathered(transposed(distributed(dense))), Dense(dense.transpose()));
  }
}

TEST(ColumnMatrix, RowsAreSplitByTheirLoads) {
  constexpr Index rows = 400;
  const ColumnMatrix matrix = distributed(Dense::Ones(rows, 1));
  Buffer<Index> loads;
  for (Index i = 0; i < rows; ++i) loads.push_back(i);
  // Loads that rise in a straight line put the cuts at square roots.
  const Partition split = rows_by_load(matrix, loads);
  EXPECT_NEAR(split.end(), rows * std::sqrt((matrix.comm.rank() + 1.0) / matrix.comm.size()), 2);
}

TEST(Dense, TheSecondDifferenceMatrixHasItsKnownEigenpairs) {
  // One size is Eigen's to solve, and one LAPACK's. Only the upper triangle is given.
  for (const Index size : {7, 40}) {
    Dense matrix = Dense::Zero(size, size);
    for (Index i = 0; i < size; ++i) matrix(i, i) = 2;
    for (Index i = 1; i < size; ++i) matrix(i - 1, i) = -1;
    const auto [values, vectors] = symmetric_eigenpairs(Comm::world(), matrix);
    for (Index j = 0; j < size; ++j) {
      const double angle = std::numbers::pi * (size - j) / (size + 1);
      EXPECT_NEAR(values[j], 2 - 2 * std::cos(angle), 1e-13);
      EXPECT_NEAR(std::abs(vectors(0, j)), std::sqrt(2.0 / (size + 1)) * std::sin(angle), 1e-11);
    }
  }
}

TEST(Panel, ProductsAreThoseOfTheWholeMatrices) {
  Random random(2);
  // More rows than one run of the kernels, and no multiple of their tiles.
  const Dense left = random_matrix(random, 811, 2 * lanes);
  const Dense right = random_matrix(random, 811, lanes);
  const Dense mixing = random_matrix(random, 2 * lanes, lanes);
  std::vector panels{panel_of(left), panel_of(left, lanes)};
  const PanelList<double> list = list_of<double>(panels);
  const Dense products = inner_products(Comm::world(), list, panel_of(right));
  EXPECT_TRUE(products.isApprox(left.transpose().lazyProduct(right), 1e-13));

  combine<double>(list, mixing, std::span(panels).first(1));
  const Panel<double> expected = panel_of(left.lazyProduct(mixing));
  for (std::size_t i = 0; i < expected.size(); ++i) EXPECT_NEAR(panels[0][i], expected[i], 1e-13);
}

TEST(Panel, ProjectingOutUnitVectorsClearsTheirRows) {
  Random random(3);
  Dense dense = random_matrix(random, 50, lanes);
  const Panel<double> basis = panel_of(Dense::Identity(50, lanes));
  Panel<double> panel = panel_of(dense);
  EXPECT_EQ(project_out<double>(Comm::world(), {&basis}, panel), Dense(dense.topRows(lanes)));
  dense.topRows(lanes).setZero();
  EXPECT_EQ(panel, panel_of(dense));
}

TEST(TallMatrix, ShowsTheCellsLessTheirMeans) {
  start_petsc(Comm::world(), {});
  Random random(4);
  const Dense dense = 1e30 * random_matrix(random, 9, 14, 0.4);
  const TallMatrix plain(distributed(dense), Centring::none);
  EXPECT_EQ(gathered(plain), dense);
  EXPECT_EQ(plain.unit, std::exp2(std::floor(std::log2(dense.norm()))));
  EXPECT_TRUE(gathered(TallMatrix(distributed(dense), Centring::lines))
                  .isApprox(dense.colwise() - dense.rowwise().mean(), 1e-14));
  EXPECT_TRUE(gathered(TallMatrix(distributed(dense), Centring::coordinates))
                  .isApprox(dense.rowwise() - dense.colwise().mean(), 1e-14));
}

TEST(TallMatrix, AValueThatIsNotFiniteIsRefusedOnEveryRank) {
  Dense dense = Dense::Ones(3, 5);
  dense(1, 4) = HUGE_VAL;
  EXPECT_THROW(TallMatrix(distributed(dense), Centring::none), InputError);
}

}  // namespace
}  // namespace blendspace::linalg
