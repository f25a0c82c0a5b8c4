#include "methods/method.hpp"

namespace blendspace::methods {

linalg::ColumnMatrix Job::weighted_matrix() const {
  linalg::ColumnMatrix matrix = matrix::sum_blocks(blend, axes, matrix::all_blocks(blend));
  description.nonzeros = blend.comm.sum(std::ssize(matrix.values));
  return matrix;
}

void Job::release_blend() const {
  if (keeps_blend) return;
  blend = matrix::Blend{blend.comm};
  axes = {};
}

}  // namespace blendspace::methods
