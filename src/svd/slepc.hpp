#pragma once

#include <string>

#include "svd/checked.hpp"

namespace blendspace::svd {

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
