#include <Eigen/Eigenvalues>

#include "svd/svd.hpp"

namespace blendspace::svd {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;
using SideBySide = std::vector<RowVectors>;
using FloatRows = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

Index rows_in(const SideBySide& panels) { return std::ssize(panels[0].values) / panels[0].count; }

MatrixXd slab_of(const SideBySide& panels, Index first, Index count, Index width) {
  MatrixXd slab(count, width);
  Index column = 0;
  for (const RowVectors& panel : panels) {
    slab.middleCols(column, panel.count) =
        Eigen::Map<const FloatRows>(&panel.values[first * panel.count], count, panel.count)
            .cast<double>();
    column += panel.count;
  }
  return slab;
}

/// Adds up `term(slab, its first row)` over all rows of all ranks.
MatrixXd sum_over_slabs(parallel::Comm comm, const SideBySide& panels, Index width, MatrixXd sum,
                        const std::function<MatrixXd(const MatrixXd&, Index)>& term) {
  constexpr Index slab_rows = 4096;
  for (Index first = 0; first < rows_in(panels); first += slab_rows) {
    sum += term(slab_of(panels, first, std::min(slab_rows, rows_in(panels) - first), width), first);
  }
  comm.reduce_in_place(std::span(sum.data(), sum.size()));
  return sum;
}

MatrixXd gram_of(parallel::Comm comm, const SideBySide& panels, Index width) {
  return sum_over_slabs(
      comm, panels, width, MatrixXd::Zero(width, width),
      [](const MatrixXd& slab, Index) -> MatrixXd { return slab.transpose() * slab; });
}

/// The eigenvectors, largest first, whose values are not lost in float32's rounding.
std::pair<VectorXd, MatrixXd> significant_eigenpairs(const MatrixXd& symmetric) {
  const Eigen::SelfAdjointEigenSolver<MatrixXd> eigen(symmetric);
  const VectorXd values = eigen.eigenvalues().reverse();
  const Index kept = (values.array() > 1e-10 * values[0]).count();
  return {values.head(kept), eigen.eigenvectors().rowwise().reverse().leftCols(kept)};
}

MatrixXd as_stored(const MatrixXd& vectors) { return vectors.cast<float>().cast<double>(); }

/// ‖P D Qᵀ v − σ u‖ / σ for u = P `to_u` and v = Q `to_v`, both rounded as they are stored.
VectorXd residuals_of(const LowRank& matrix, const SideBySide& p, const MatrixXd& to_u,
                      const SideBySide& q, const MatrixXd& to_v, const VectorXd& values) {
  const Index width = to_u.rows();
  const MatrixXd image = VectorXd::Map(matrix.scales.data(), width).asDiagonal() *
                         sum_over_slabs(matrix.comm, q, width, MatrixXd::Zero(width, values.size()),
                                        [&](const MatrixXd& slab, Index) -> MatrixXd {
                                          return slab.transpose() * as_stored(slab * to_v);
                                        });
  const MatrixXd squares =
      sum_over_slabs(matrix.comm, p, width, MatrixXd::Zero(1, values.size()),
                     [&](const MatrixXd& slab, Index) -> MatrixXd {
                       return (slab * image - as_stored(slab * to_u) * values.asDiagonal())
                           .colwise()
                           .squaredNorm();
                     });
  return squares.transpose().cwiseSqrt().cwiseQuotient(values);
}

SingularVectors vectors_of(parallel::Comm comm, const SideBySide& panels, const MatrixXd& mixing) {
  return {parallel::Partition::from_local_size(comm, rows_in(panels)), Element::float32,
          [&panels, mixing](Index first, Index count, void* out) {
            Eigen::Map<FloatRows>(static_cast<float*>(out), count, mixing.cols()) =
                (slab_of(panels, first, count, mixing.rows()) * mixing).cast<float>();
          }};
}

}  // namespace

Svd svd_of(const LowRank& matrix, Index rank) {
  const parallel::Comm comm = matrix.comm;
  const Index width = std::ssize(matrix.scales);
  const VectorXd scales = VectorXd::Map(matrix.scales.data(), width);
  const MatrixXd left_gram = gram_of(comm, matrix.left, width);
  const auto [lengths, directions] = significant_eigenpairs(left_gram);
  // P times this is an orthonormal basis B, and Aᵀ B = Q times `image`.
  const MatrixXd to_basis = directions * lengths.cwiseSqrt().cwiseInverse().asDiagonal();
  const MatrixXd image = scales.asDiagonal() * left_gram * to_basis;
  const auto [squares, all_mixings] =
      significant_eigenpairs(image.transpose() * gram_of(comm, matrix.right, width) * image);
  const VectorXd values = squares.head(std::min<Index>(rank, squares.size())).cwiseSqrt();
  MatrixXd mixing = all_mixings.leftCols(values.size());

  const Index first_row = comm.sum_before(rows_in(matrix.left));
  const MatrixXd signs = sum_over_slabs(comm, matrix.left, width, MatrixXd::Zero(1, width),
                                        [&](const MatrixXd& slab, Index first) -> MatrixXd {
                                          VectorXd probe(slab.rows());
                                          for (Index i = 0; i < probe.size(); ++i)
                                            probe[i] = sign_probe(first_row + first + i);
                                          return probe.transpose() * slab;
                                        }) *
                         to_basis * mixing;
  for (Index j = 0; j < mixing.cols(); ++j) mixing.col(j) *= signs(0, j) < 0 ? -1 : 1;

  const MatrixXd to_u = to_basis * mixing;
  const MatrixXd to_v = image * mixing * values.cwiseInverse().asDiagonal();
  const VectorXd forward = residuals_of(matrix, matrix.left, to_u, matrix.right, to_v, values);
  const VectorXd residuals =
      forward.cwiseMax(residuals_of(matrix, matrix.right, to_v, matrix.left, to_u, values));
  return {.values = {values.begin(), values.end()},
          .residuals = {residuals.begin(), residuals.end()},
          .left = vectors_of(comm, matrix.left, to_u),
          .right = vectors_of(comm, matrix.right, to_v),
          .solver = "shaped"};
}

}  // namespace blendspace::svd
