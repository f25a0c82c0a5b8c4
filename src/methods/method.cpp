#include "methods/method.hpp"

namespace blendspace::methods {

linalg::ColumnMatrix Job::weighted_matrix() const {
  linalg::ColumnMatrix matrix = blend::sum_blocks(blend, axes, blend::all_blocks(blend));
  description.nonzeros = blend.comm.sum(std::ssize(matrix.values));
  return matrix;
}

void Job::release_blend() const {
  if (keeps_blend) return;
  blend = blend::Blend{blend.comm};
  axes = {};
}

}  // namespace blendspace::methods
