#pragma once

#include <variant>
#include <vector>

#include "core/buffer.hpp"
#include "core/index.hpp"

namespace blendspace::svd {

/// Vectors over a TallMatrix's owned coordinates or lines, in panels of `simd::lanes`.
template <class T>
using Panels = std::vector<Buffer<T>>;

/// What a solver gives: singular values of the scaled matrix, yet to be checked.
struct Spectrum {
  /// One for each lane, in any order; negative for a lane that is not in use.
  std::vector<double> values;
  std::variant<Panels<float>, Panels<double>> vectors;
  /// Empty unless the solver keeps the long side too.
  Panels<double> long_vectors;
  /// A lower bound on the largest value that was left out.
  double next_value = 0;
  Index iterations = 0;
  enum class Outcome { converged, out_of_iterations, needs_precision } outcome = Outcome::converged;
};

}  // namespace blendspace::svd
