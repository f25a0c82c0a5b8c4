#pragma once

#include "svd/block/solver.hpp"
#include "svd/verify.hpp"

/// Solves whose residuals have been measured on the matrix itself.
namespace blendspace::svd {

/// Below this tolerance float32 cannot hold the factors.
inline constexpr double float32_storage_limit = 1e-6;

struct VerifiedSolve {
  Spectrum spectrum;
  /// By falling value, without those that are zero. Empty unless the spectrum has converged.
  std::vector<Triplet> triplets;
  /// The number type that they were measured in.
  Element stored = Element::float64;
  /// Whether projecting onto the start was enough.
  bool was_projected = false;

  double worst_residual() const;
};

/// Collective. Measures a converged spectrum, and mends it if rounding has left it just above the
/// tolerance. If the request allows, that is done for float32, unless only float64 passes.
VerifiedSolve check_spectrum(const linalg::TallMatrix& matrix, Spectrum spectrum,
                             const BlockRequest& request);

/// Collective. Tries these in order, until the residuals pass. Each is dearer and surer than the
/// last:
///   1. projecting onto the start, if that may hold the answer already;
///   2. the block iteration in float32, unless the request or a checkpoint rules that out;
///   3. the same in float64.
/// If none passes, the result is that of the last. Its iterations are those of all.
VerifiedSolve solve_and_check(const linalg::TallMatrix& matrix, const BlockRequest& request);

}  // namespace blendspace::svd
