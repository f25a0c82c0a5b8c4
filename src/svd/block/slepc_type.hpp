#pragma once

#include <slepcsvd.h>

#include "svd/checked.hpp"

/// The block method as the SLEPc SVD type "block". It solves the matrix that SVDSetOperators gave,
/// and needs nothing but SLEPc's own calls. Only slepc_type.cpp reads SLEPc's private header.
namespace blendspace::svd {

inline constexpr const char* block_type = "block";

/// Local.
PetscErrorCode register_block_type();

/// The rest is for callers in this program, and an `svd` that has the type.

/// Local. What the type can be asked beyond SLEPc's settings. The rank, the tolerance and the
/// iteration limit are always SLEPc's.
BlockRequest& block_request(SVD svd);

/// Local. Spares the type a second view of its operator, which must be `matrix.petsc()`. The result
/// refers to `matrix`.
void lend_view(SVD svd, const linalg::TallMatrix& matrix);

/// Local, after SVDSolve. Hands over the result as it lies, which spares making SLEPc's float64
/// bases of both sides.
/// @throws what made SVDSolve fail, if that was an exception.
VerifiedSolve take_result(SVD svd);

}  // namespace blendspace::svd
