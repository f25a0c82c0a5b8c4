#include "methods/cmf/rows.hpp"

#include <cblas.h>

#include <algorithm>

namespace blendspace::methods {
namespace {

constexpr std::size_t slab_rows = 1024;

RowMatrix slab_of(const RowMatrix& rows, std::span<const Index> chosen, std::size_t first) {
  RowMatrix slab(std::min(slab_rows, chosen.size() - first), rows.cols());
  for (Index i = 0; i < slab.rows(); ++i) slab.row(i) = rows.row(chosen[first + i]);
  return slab;
}

}  // namespace

std::vector<std::vector<Index>> group_by(std::span<const LocalIndex> keys, std::size_t groups) {
  std::vector<std::vector<Index>> members(groups);
  for (Index i = 0; i < std::ssize(keys); ++i) members[keys[i]].push_back(i);
  return members;
}

void add_mapped(const RowMatrix& from, std::span<const Index> from_rows, const RowMatrix& matrix,
                bool transposed, float scale, RowMatrix& to, std::span<const Index> to_rows) {
  const auto k = static_cast<int>(from.cols());
  for (std::size_t first = 0; first < from_rows.size(); first += slab_rows) {
    const RowMatrix slab = slab_of(from, from_rows, first);
    RowMatrix image(slab.rows(), k);
    cblas_sgemm(CblasRowMajor, CblasNoTrans, transposed ? CblasTrans : CblasNoTrans,
                static_cast<int>(slab.rows()), k, k, scale, slab.data(), k, matrix.data(), k, 0,
                image.data(), k);
    for (Index i = 0; i < image.rows(); ++i) to.row(to_rows[first + i]) += image.row(i);
  }
}

Eigen::MatrixXd cross_product(const RowMatrix& a, std::span<const Index> a_rows, const RowMatrix& b,
                              std::span<const Index> b_rows) {
  const auto k = static_cast<int>(a.cols());
  Eigen::MatrixXd sum = Eigen::MatrixXd::Zero(k, k);
  Eigen::MatrixXf part(k, k);
  for (std::size_t first = 0; first < a_rows.size(); first += slab_rows) {
    const RowMatrix left = slab_of(a, a_rows, first);
    cblas_sgemm(CblasColMajor, CblasNoTrans, CblasTrans, k, k, static_cast<int>(left.rows()), 1,
                left.data(), k, slab_of(b, b_rows, first).data(), k, 0, part.data(), k);
    sum += part.cast<double>();
  }
  return sum;
}

}  // namespace blendspace::methods
