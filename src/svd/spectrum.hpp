#pragma once

#include <memory>
#include <variant>
#include <vector>

#include "core/buffer.hpp"
#include "core/index.hpp"
#include "core/simd.hpp"
#include "linalg/petsc.hpp"

namespace blendspace::svd {

class Twins;

/// Vectors over a TallMatrix's owned coordinates or lines, in panels of `simd::lanes`.
template <class T>
using Panels = std::vector<Buffer<T>>;

/// Local. Lanes must come in order; each first lane adds a panel of zeros.
template <class T>
void copy_to_lane(Vec vector, Panels<T>& panels, std::size_t lane) {
  using simd::lanes;
  const PetscScalar* entries = nullptr;
  PetscInt size = 0;
  linalg::check(VecGetLocalSize(vector, &size));
  linalg::check(VecGetArrayRead(vector, &entries));
  if (lane % lanes == 0) panels.emplace_back(static_cast<std::size_t>(size) * lanes, T{0});
  for (Index i = 0; i < size; ++i)
    panels.back()[i * lanes + lane % lanes] = static_cast<T>(entries[i]);
  linalg::check(VecRestoreArrayRead(vector, &entries));
}

/// What a solver gives: singular values of the scaled matrix, yet to be checked.
struct Spectrum {
  /// One for each lane, in any order; negative for a lane that is not in use.
  std::vector<double> values;
  std::variant<Panels<float>, Panels<double>> vectors;
  /// If not null, the vectors are by its classes.
  std::shared_ptr<const Twins> twins;
  /// Empty unless the solver keeps the long side too.
  Panels<double> long_vectors;
  /// A lower bound on the largest value that was left out.
  double next_value = 0;
  Index iterations = 0;
  enum class Outcome { converged, out_of_iterations, needs_precision } outcome = Outcome::converged;
};

}  // namespace blendspace::svd
