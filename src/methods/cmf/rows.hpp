#pragma once

#include "core/buffer.hpp"
#include "core/index.hpp"

#include <Eigen/Core>

#include <span>
#include <vector>

namespace blendspace::methods {

/// Vectors side by side, with zeros up to whole lanes.
using RowMatrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// The positions that have each value of `keys`.
std::vector<std::vector<Index>> group_by(std::span<const LocalIndex> keys, std::size_t groups);

/// Local. to[to_rows] += `scale` from[from_rows] `matrix`, or its transpose, through BLAS.
void add_mapped(const RowMatrix& from, std::span<const Index> from_rows, const RowMatrix& matrix,
                bool transposed, float scale, RowMatrix& to, std::span<const Index> to_rows);

/// Local. a[a_rows]ᵀ b[b_rows], summed in float64 over short runs.
Eigen::MatrixXd cross_product(const RowMatrix& a, std::span<const Index> a_rows, const RowMatrix& b,
                              std::span<const Index> b_rows);

}  // namespace blendspace::methods
