#pragma once

#include <cblas.h>
#include <gtest/gtest.h>
#include <lapacke.h>

#include <algorithm>
#include <vector>

#include "support/matrices.hpp"
#include "svd/svd.hpp"

namespace blendspace::svd {

using linalg::Dense;

inline Dense times(const Dense& a, const Dense& b, bool transposes_a = false) {
  Dense product(transposes_a ? a.cols() : a.rows(), b.cols());
  cblas_dgemm(CblasColMajor, transposes_a ? CblasTrans : CblasNoTrans, CblasNoTrans, product.rows(),
              b.cols(), b.rows(), 1, a.data(), a.rows(), b.data(), b.rows(), 0, product.data(),
              product.rows());
  return product;
}

inline Dense gathered(const SingularVectors& vectors, Index rank) {
  std::vector<double> mine(vectors.owners.size() * rank);
  std::vector<float> rounded(mine.size());
  const bool is_rounded = vectors.element == Element::float32;
  vectors.produce(0, vectors.owners.size(),
                  is_rounded ? static_cast<void*>(rounded.data()) : mine.data());
  if (is_rounded) mine.assign(rounded.begin(), rounded.end());
  return Dense::Map(parallel::Comm::world().all_gather(mine).data(), rank, vectors.owners.total())
      .transpose();
}

/// The values are LAPACK's, and the vectors orthonormal and within the tolerance on the whole
/// matrix.
inline void expect_as_lapack(const Dense& stored, const SvdRequest& request) {
  const Index rank = request.rank;
  const double tolerance = request.tolerance;
  Dense matrix = stored;
  if (request.centre == Observations::rows) matrix.rowwise() -= stored.colwise().mean();
  if (request.centre == Observations::columns) matrix.colwise() -= stored.rowwise().mean();
  Dense copy = matrix;
  std::vector<double> expected(std::min(matrix.rows(), matrix.cols()));
  LAPACKE_dgesdd(LAPACK_COL_MAJOR, 'N', copy.rows(), copy.cols(), copy.data(), copy.rows(),
                 expected.data(), nullptr, 1, nullptr, 1);
  const Svd svd = solve_svd(distributed(stored), request);
  const Index found = std::ssize(svd.values);
  EXPECT_EQ(found, std::min(rank, std::ranges::count_if(expected, [&](double x) {
                              return x > 1e-12 * expected[0];
                            })));
  const Dense u = gathered(svd.left, found);
  const Dense v = gathered(svd.right, found);
  const Dense forward = times(matrix, v);
  const Dense backward = times(matrix, u, true);
  for (Index l = 0; l < found; ++l) {
    EXPECT_NEAR(svd.values[l] / expected[l], 1, tolerance) << l;
    EXPECT_LE((forward.col(l) / svd.values[l] - u.col(l)).norm(), tolerance) << l;
    EXPECT_LE((backward.col(l) / svd.values[l] - v.col(l)).norm(), tolerance) << l;
  }
  for (const Dense* vectors : {&u, &v})
    EXPECT_LE(
        (times(*vectors, *vectors, true) - Dense::Identity(found, found)).cwiseAbs().maxCoeff(),
        tolerance);
}

inline void expect_as_lapack(const Dense& matrix, Index rank, const std::string& type = {}) {
  expect_as_lapack(matrix, {.rank = rank, .type = type});
}

}  // namespace blendspace::svd
