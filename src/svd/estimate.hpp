#pragma once

#include "linalg/column_matrix.hpp"

namespace blendspace::svd {

/// Collective. The largest singular value, from below and to about a percent; 0 for a matrix of
/// zeros. It takes a fixed number of Lanczos steps from a start that depends on the seed alone, and
/// so is the same on any number of ranks. Cost: 16 passes over the cells, or more if they are few.
double estimate_largest_value(linalg::ColumnMatrix matrix, std::uint64_t seed);

/// Collective. Likewise the `count` largest, which must be few, in descending order; fewer if the
/// others are 0. Cost: seven steps of the block method.
std::vector<double> estimate_largest_values(linalg::ColumnMatrix matrix, Index count,
                                            std::uint64_t seed);

}  // namespace blendspace::svd
