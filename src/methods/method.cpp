#include "methods/method.hpp"

#include <array>

namespace blendspace::methods {

#define METHOD(name, function, takes_counts) Factorization function(const Job& job);
#include "recipe/methods.def"
#undef METHOD

const MethodEntry& method_for(recipe::Method id) {
  static constexpr std::array methods{
#define METHOD(name, function, takes_counts) MethodEntry{function, takes_counts},
#include "recipe/methods.def"
#undef METHOD
  };
  return methods.at(static_cast<std::size_t>(id));
}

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
