#include "svd/block/twins.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include "svd/against_lapack.hpp"

namespace blendspace::svd {

/// How a row's copies are told apart: not at all; by a column of their own each; or by one that has
/// the other copies too, as synonyms name each other.
enum class Copies { equal, with_own_column, naming_each_other };

namespace {

struct Planted {
  Dense matrix;
  /// The row that each was copied from.
  std::vector<Index> originals;
};

/// Gives every third row one to three copies, in scattered places. `own` is about the value that
/// sets a copy apart, and so the singular value of their differences.
Planted with_twin_rows(Random& random, const Dense& plain, Copies kind, double own = 0.1) {
  std::vector<Index> in_order;
  for (Index i = 0; i < plain.rows(); ++i)
    in_order.insert(in_order.end(), i % 3 == 0 ? 2 + random.below(3) : 1, i);
  const auto count = std::ssize(in_order);
  const auto place = [&](Index i) { return static_cast<Index>(scattered(i, count)); };
  Planted planted{Dense::Zero(count, plain.cols() + count), std::vector<Index>(count)};
  Index column = plain.cols();
  for (Index i = 0; i < count; ++i) {
    const Index original = planted.originals[place(i)] = in_order[i];
    planted.matrix.row(place(i)).head(plain.cols()) = plain.row(original);
    if (kind == Copies::equal || original % 3 != 0) continue;
    for (Index j = std::max<Index>(0, i - 3); j < std::min(count, i + 4); ++j) {
      if (kind == Copies::naming_each_other && in_order[j] == original)
        planted.matrix(place(j), column) = 0.05;
    }
    // Few different values, so that differences of many classes share each.
    planted.matrix(place(i), column++) += own * (1 + static_cast<double>(original % 7) / 10);
  }
  planted.matrix.conservativeResize(count, column);
  return planted;
}

}  // namespace

class WithTwins : public ::testing::TestWithParam<int> {
 protected:
  WithTwins() { linalg::start_petsc(comm, {}); }

  /// Wide, and with enough rows that the merged matrix is not solved densely.
  Dense plain(Index rows = 400) {
    Dense matrix = random_matrix(random, rows, 2 * rows + 20, 6.0 / static_cast<double>(rows + 20));
    for (Index i = 0; i < rows; ++i) matrix(i, i) = 0.2 + random.uniform();
    return matrix;
  }

  const parallel::Comm comm = parallel::Comm::world();
  Random random{static_cast<std::uint64_t>(GetParam())};
  const Copies kind = static_cast<Copies>(GetParam() % 3);
  /// A solve for fewer does not look for twins.
  const Index rank = simd::lanes + 1 + static_cast<Index>(random.below(15));
};

TEST_P(WithTwins, ThePlantedClassesAreFoundAndNoOthers) {
  const Planted planted = with_twin_rows(random, plain(100), kind);
  const TallMatrix matrix(distributed(planted.matrix), linalg::Centring::none);
  const auto twins = find_twins(matrix, 1e-4);
  EXPECT_EQ(twins->classes.total(), 100);
  // A class that held two originals would have another mean than either.
  Buffer<double> originals(matrix.coordinates.size() * simd::lanes);
  for (std::size_t at = 0; at < originals.size(); ++at)
    originals[at] =
        static_cast<double>(planted.originals[matrix.coordinates.begin() + at / simd::lanes]);
  EXPECT_EQ(twins->expanded(twins->averaged(originals)), originals);
}

TEST_P(WithTwins, NoiseHasNone) {
  // With equal values, many rows look alike from near by.
  const Dense pattern = (plain(200).array() != 0).cast<double>();
  const TallMatrix matrix(distributed(pattern), linalg::Centring::none);
  EXPECT_FALSE(find_twins(matrix, 1e-4)->merges());
}

TEST_P(WithTwins, InRows) { expect_as_lapack(with_twin_rows(random, plain(), kind).matrix, rank); }

TEST_P(WithTwins, InColumns) {
  expect_as_lapack(with_twin_rows(random, plain(), kind).matrix.transpose(), rank);
  // Here the twins are lines.
  expect_as_lapack(with_twin_rows(random, plain(300).transpose(), Copies::equal).matrix, rank);
}

TEST_P(WithTwins, InBoth) {
  const Dense columns =
      with_twin_rows(random, plain().transpose(), Copies::equal).matrix.transpose();
  expect_as_lapack(with_twin_rows(random, columns, kind).matrix, rank);
}

TEST_P(WithTwins, DifferencesAreKeptWhereTheyAreAmongTheLargest) {
  const Copies apart = GetParam() % 2 == 0 ? Copies::with_own_column : Copies::naming_each_other;
  const Dense matrix = with_twin_rows(random, plain(), apart, 0.3).matrix;
  // A class of 30 has a value 29 times, above some of those wanted or above all.
  for (const double value : {2.4, 9.0}) {
    Dense wider = Dense::Zero(matrix.rows() + 30, matrix.cols() + 30);
    wider.topLeftCorner(matrix.rows(), matrix.cols()) = matrix;
    wider.bottomRightCorner(30, 30).diagonal().setConstant(value);
    wider.col(0).tail(30).setConstant(0.1);
    expect_as_lapack(wider, value < 9 ? 40 : 20);
  }
}

TEST_P(WithTwins, ValuesThatManyClassesShare) {
  expect_as_lapack(with_twin_rows(random, 1e-3 * plain(), Copies::with_own_column, 1).matrix,
                   3 * rank);
}

TEST_P(WithTwins, PastTheNumberOfClasses) {
  const Dense matrix = with_twin_rows(random, plain(30), kind).matrix;
  for (const Index count : {Index{31}, 30 + rank, matrix.rows()}) expect_as_lapack(matrix, count);
}

TEST_P(WithTwins, ATinyDifferenceIsNotTakenForNone) {
  // Rows that share a large cell, and have a tiny one each.
  Dense matrix = Dense::Zero(rank, rank + 1);
  matrix.col(0).setConstant(1 + random.uniform());
  matrix.rightCols(rank).diagonal().setConstant(1e-8);
  const Svd svd = solve_svd(distributed(matrix), {.rank = rank});
  EXPECT_EQ(svd.values.size(), rank);
  EXPECT_NEAR(svd.values.back(), 1e-8, 1e-12);
}

TEST_P(WithTwins, Centred) {
  const auto centre = GetParam() % 2 == 0 ? Observations::rows : Observations::columns;
  expect_as_lapack(with_twin_rows(random, plain(), kind).matrix, {.rank = rank, .centre = centre});
}

TEST_P(WithTwins, NearTwinsStayApart) {
  Dense matrix = with_twin_rows(random, plain(), kind).matrix;
  for (Index i = 0; i < matrix.rows(); i += 5) matrix.row(i) *= 1 + 1e-8 * random.uniform();
  expect_as_lapack(matrix, {.rank = rank, .tolerance = 1e-10});
}

INSTANTIATE_TEST_SUITE_P(Seeds, WithTwins, ::testing::Range(0, 3));

}  // namespace blendspace::svd
