#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/random.hpp"
#include "linalg/column_matrix.hpp"
#include "parallel/arrays.hpp"

namespace blendspace::svd {

/// Dense vectors side by side: this rank's rows under an even split, row-major.
struct RowVectors {
  Index count = 0;
  Buffer<float> values;
};

/// Which way PCA centres: the mean is taken over the observations.
enum class Observations { rows, columns };

struct SvdRequest {
  Index rank = 1;
  double tolerance = 1e-4;
  /// A SLEPc SVD type. Without one it is `block`, and then `trlanczos` if that fails.
  std::string type;
  std::uint64_t seed = 0;
  std::optional<Index> max_iterations;
  /// As on PETSc's command line.
  std::string petsc_options;
  /// Factor A less its means, unstored zeros included, without forming that matrix.
  std::optional<Observations> centre;
  /// Approximate left singular vectors, from a nearby matrix.
  const RowVectors* start = nullptr;
  /// Whether their span may hold the answer already; then projecting onto it is tried first.
  bool start_is_enough = false;
  /// If not, `Svd::right` cannot be asked for.
  bool wants_right = true;
  parallel::Checkpoints* checkpoints = nullptr;
};

/// U or V. The long one is computed from the matrix a slab at a time, whenever it is asked for.
struct SingularVectors {
  /// Need not be the matrix's own partition.
  parallel::Partition owners;
  /// float32, or float64 when the tolerance is below 1e-6.
  Element element = Element::float32;
  /// Local. Gives row-major rows, as wide as there are singular values.
  parallel::ArraySink::Producer produce;
};

struct Svd {
  /// Descending. Fewer than were asked for if the matrix has lower rank.
  std::vector<double> values;
  /// Relative, computed in float64 from the matrix and the vectors as they are produced.
  std::vector<double> residuals;
  SingularVectors left;
  SingularVectors right;
  /// The solver that finished the work.
  std::string solver;
  Index iterations = 0;
  /// What the user should hear: a rank below k, a cut through a cluster, a part-over.
  std::vector<std::string> notes;
};

/// The sign rule: each left vector has a positive product with these weights, which lie in [1, 2).
/// The sign of the largest entry would not do, since two entries may be equally large.
inline double sign_probe(Index row) {
  return 1 + static_cast<double>(static_cast<std::int64_t>(mix(row + 1) >> 11)) * 0x1p-53;
}

/// Collective. The largest singular triplets, through SLEPc's SVDSolve. Frees `matrix` as early as
/// it can. The result does not depend on the rank count, apart from rounding.
///
/// @throws NotConverged if a residual stays above the tolerance; InputError if A is all zeros.
Svd solve_svd(linalg::ColumnMatrix matrix, const SvdRequest& request);

/// Collective. The values alone, for less work. Empty if A is all zeros.
std::vector<double> singular_values(linalg::ColumnMatrix matrix, const SvdRequest& request);

/// Collective. The largest singular value, from below and to about a percent; 0 for a matrix of
/// zeros. It takes a fixed number of Lanczos steps from a start that depends on the seed alone, and
/// so is the same on any number of ranks. Cost: 16 passes over the cells, or more if they are few.
double estimate_largest_value(linalg::ColumnMatrix matrix, std::uint64_t seed);

/// Collective. Likewise the `count` largest, which must be few, in descending order; fewer if the
/// others are 0. Cost: seven steps of the block method.
std::vector<double> estimate_largest_values(linalg::ColumnMatrix matrix, Index count,
                                            std::uint64_t seed);

/// P diag(scales) Qᵀ, where P and Q are each some sets of vectors side by side.
struct LowRank {
  parallel::Comm comm;
  std::vector<RowVectors> left;
  std::vector<RowVectors> right;
  std::vector<double> scales;
};

/// Collective. The top triplets, from the two small Gram matrices. The vectors are produced from
/// `matrix`, which must outlive the result.
Svd svd_of(const LowRank& matrix, Index rank);

}  // namespace blendspace::svd
