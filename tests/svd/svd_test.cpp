#include "svd/svd.hpp"
#include "support/matrices.hpp"

#include <cblas.h>
#include <gtest/gtest.h>
#include <lapacke.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

namespace blendspace::svd {
namespace {

using linalg::Dense;

Dense times(const Dense& a, const Dense& b, bool transposes_a = false) {
  Dense product(transposes_a ? a.cols() : a.rows(), b.cols());
  cblas_dgemm(CblasColMajor, transposes_a ? CblasTrans : CblasNoTrans, CblasNoTrans, product.rows(),
              b.cols(), b.rows(), 1, a.data(), a.rows(), b.data(), b.rows(), 0, product.data(),
              product.rows());
  return product;
}

Dense gathered(const SingularVectors& vectors, Index rank) {
  std::vector<double> mine(vectors.owners.size() * rank);
  std::vector<float> rounded(mine.size());
  const bool is_rounded = vectors.element == Element::float32;
  vectors.produce(0, vectors.owners.size(),
                  is_rounded ? static_cast<void*>(rounded.data()) : mine.data());
  if (is_rounded) mine.assign(rounded.begin(), rounded.end());
  return Dense::Map(parallel::Comm::world().all_gather(mine).data(), rank, vectors.owners.total())
      .transpose();
}

void expect_as_lapack(const Dense& matrix, Index rank, const std::string& type = {}) {
  Dense copy = matrix;
  std::vector<double> expected(std::min(matrix.rows(), matrix.cols()));
  LAPACKE_dgesdd(LAPACK_COL_MAJOR, 'N', copy.rows(), copy.cols(), copy.data(), copy.rows(),
                 expected.data(), nullptr, 1, nullptr, 1);
  const Svd svd = solve_svd(distributed(matrix), {.rank = rank, .type = type});
  const Index found = std::ssize(svd.values);
  EXPECT_EQ(found, std::min(rank, std::ranges::count_if(expected, [&](double x) {
                              return x > 1e-12 * expected[0];
                            })));
  const Dense u = gathered(svd.left, found);
  const Dense v = gathered(svd.right, found);
  const Dense forward = times(matrix, v);
  const Dense backward = times(matrix, u, true);
  for (Index l = 0; l < found; ++l) {
    EXPECT_NEAR(svd.values[l] / expected[l], 1, 1e-4) << l;
    EXPECT_LE((forward.col(l) / svd.values[l] - u.col(l)).norm(), 1e-4) << l;
    EXPECT_LE((backward.col(l) / svd.values[l] - v.col(l)).norm(), 1e-4) << l;
  }
  for (const Dense* vectors : {&u, &v})
    EXPECT_LE(
        (times(*vectors, *vectors, true) - Dense::Identity(found, found)).cwiseAbs().maxCoeff(),
        1e-4);
}

}  // namespace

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

TEST_P(AgainstLapack, Randomized) {
  Dense matrix = random_matrix(random, size, 60, 0.2);
  for (Index j = 0; j < matrix.cols(); ++j) matrix.col(j) *= std::pow(0.8, j);
  expect_as_lapack(matrix, 5, "randomized");
}

INSTANTIATE_TEST_SUITE_P(Seeds, AgainstLapack, ::testing::Range(0, 5));

}  // namespace blendspace::svd
