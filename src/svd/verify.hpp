#pragma once

#include <memory>

#include "linalg/tall_matrix.hpp"
#include "svd/spectrum.hpp"
#include "svd/svd.hpp"

namespace blendspace::svd {

/// A lane of a Spectrum, measured in float64 on the vectors as they will be stored.
struct Triplet {
  std::size_t lane;
  double value;
  double residual;
  /// The long vector is B times the short one, divided by this.
  double divisor;
  /// Its sign under `sign_probe`, of the short vector and of the long one.
  double short_sign;
  double long_sign;
};

/// Collective. The top `rank` triplets by falling value. Cost: one float64 product for each panel.
std::vector<Triplet> measure(const linalg::TallMatrix& matrix, const Spectrum& spectrum, Index rank,
                             Element stored, double tolerance);

struct BothSides {
  SingularVectors over_coordinates;
  SingularVectors over_lines;
};

/// Collective. The vectors of `triplets`, with the signs of the short side or of the long one.
/// Without `wants_long`, `over_lines` cannot be asked for, which saves holding the ghosts' vectors.
BothSides vectors_of(const std::shared_ptr<const linalg::TallMatrix>& matrix, Spectrum spectrum,
                     const std::vector<Triplet>& triplets, Element stored, bool signed_by_long,
                     bool wants_long);

}  // namespace blendspace::svd
