#pragma once

#include "methods/method.hpp"

namespace blendspace::methods {

/// Collective. A blend of the sources' top k terms, with their singular values made equal.
Factorization run_shaped(const Job& job);

/// Local. What the recipe and the job ask of the solver.
svd::SvdRequest svd_request(const recipe::Recipe& recipe);
svd::SvdRequest svd_request(const Job& job);

/// Collective. Writes the values, residuals and factors, and notes how the solve went.
Factorization write_svd(const Job& job, const svd::Svd& svd);

/// Collective. The vectors in float32, under an even split.
svd::RowVectors in_memory(parallel::Comm comm, const svd::SingularVectors& vectors, Index width);

}  // namespace blendspace::methods
