#pragma once

#include "linalg/column_matrix.hpp"
#include "linalg/petsc.hpp"

namespace blendspace::linalg {

/// Which way a matrix is centred: the means are taken over these.
enum class Centring { none, lines, coordinates };

struct PetscMatrix {
  /// An AIJ matrix, or if it is centred that and a term of rank 1, as PETSc's type LRC.
  OwnedMat mat;
  /// The matrix that was given is this times `mat`; 0 if it is all zeros. It is a power of two that
  /// brings the Frobenius norm near 1, so that squares stay in range.
  double unit = 0;
};

/// Collective. The columns of `matrix` become the rows of the result, which takes over their
/// memory.
/// @throws InputError if it needs wider indices than this PETSc has.
PetscMatrix to_petsc(ColumnMatrix matrix, Centring centring);

/// Collective. The largest power of two that is at most the 2-norm of all ranks' `parts`, or 0.
/// @throws InputError if that is not finite.
double power_of_two_near_norm(parallel::Comm comm,
                              std::initializer_list<std::span<const double>> parts);

}  // namespace blendspace::linalg
