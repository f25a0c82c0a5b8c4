#pragma once

#include <memory>
#include <string>

#include "svd/block/solver.hpp"
#include "svd/svd.hpp"

/// Solves whose residuals have been measured on the matrix itself.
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

/// Local. Those that the spectrum's vectors have a row for.
inline std::shared_ptr<const Twins> classes_of(const linalg::TallMatrix& matrix,
                                               const Spectrum& spectrum) {
  return spectrum.twins ? spectrum.twins : std::make_shared<const Twins>(matrix);
}

/// Collective. The top `rank` triplets by falling value. Cost: one float64 product for each panel,
/// with the whole matrix, whatever twins were merged.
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

struct Attempt {
  /// A SLEPc SVD type; `-svd_type` overrules it.
  std::string type;
  BlockRequest request;
  /// Whether the user's PETSc options apply. They are meant for the model's solve alone.
  bool takes_options = true;
};

/// Collective. One SVDSolve, with its residuals. Sets `attempt.type` to the type that ran.
VerifiedSolve run_slepc(const linalg::TallMatrix& matrix, Attempt& attempt);

}  // namespace blendspace::svd
