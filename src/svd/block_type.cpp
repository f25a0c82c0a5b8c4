#include "svd/block_type.hpp"

#include <slepc/private/svdimpl.h>

#include "core/simd.hpp"

namespace blendspace::svd {
namespace {

using simd::lanes;
constexpr auto success = static_cast<PetscErrorCode>(0);

BlockContext& context_of(SVD svd) { return *static_cast<BlockContext*>(svd->data); }

PetscErrorCode set_up_block(SVD svd) {
  svd->ncv = svd->mpd = svd->nsv;
  svd->leftbasis = PETSC_FALSE;
  // The vectors stay in the context's panels, so SLEPc's float64 basis gets one row a rank.
  PetscCall(SVDGetBV(svd, &svd->V, nullptr));
  PetscCall(BVSetType(svd->V, BVSVEC));
  PetscCall(BVSetSizes(svd->V, 1, PETSC_DECIDE, svd->ncv));
  return SVDAllocateSolution(svd, 0);
}

void report(SVD svd, Index iteration, std::span<const double> values,
            std::span<const double> residuals, Index converged) {
  std::ranges::copy(values, svd->sigma);
  std::ranges::copy(residuals, svd->errest);
  linalg::check(SVDMonitor(svd, static_cast<PetscInt>(iteration), static_cast<PetscInt>(converged),
                           svd->sigma, svd->errest, static_cast<PetscInt>(values.size())));
}

/// The lanes in use, by falling value.
std::vector<std::size_t> lanes_by_value(const Spectrum& spectrum, PetscInt most) {
  std::vector<std::size_t> order;
  for (std::size_t l = 0; l < spectrum.values.size(); ++l) {
    if (spectrum.values[l] >= 0) order.push_back(l);
  }
  std::ranges::stable_sort(order, std::greater(),
                           [&](std::size_t l) { return spectrum.values[l]; });
  order.resize(std::min<std::size_t>(order.size(), most));
  return order;
}

PetscErrorCode solve_with_block(SVD svd) {
  BlockContext& context = context_of(svd);
  BlockRequest request = context.request;
  request.rank = svd->nsv;
  request.tolerance = svd->tol;
  request.max_iterations = svd->max_it;
  request.monitor = [svd](auto... progress) { report(svd, progress...); };
  try {
    context.spectrum = solve_block(context.matrix, request);
  } catch (...) {
    context.failure = std::current_exception();
  }
  svd->its = static_cast<PetscInt>(context.spectrum.iterations);
  svd->nconv = 0;
  for (const std::size_t l : lanes_by_value(context.spectrum, svd->nsv))
    svd->sigma[svd->nconv++] = context.spectrum.values[l];
  svd->reason = context.spectrum.outcome == Spectrum::Outcome::out_of_iterations ? SVD_DIVERGED_ITS
                : svd->nconv < svd->nsv ? SVD_DIVERGED_BREAKDOWN
                                        : SVD_CONVERGED_TOL;
  return success;
}

/// For SLEPc's own error checks and viewers, such as -svd_error_relative.
PetscErrorCode fill_bases(SVD svd) {
  const Spectrum& spectrum = context_of(svd).spectrum;
  linalg::OwnedVec v;
  linalg::OwnedVec u;
  PetscCall(MatCreateVecs(svd->OP, v.out(), u.out()));
  PetscCall(BVDestroy(&svd->V));
  PetscCall(SVDGetBV(svd, &svd->V, &svd->U));
  for (const auto& [basis, like] : {std::pair(svd->V, v.get()), std::pair(svd->U, u.get())}) {
    PetscCall(BVSetType(basis, BVVECS));
    PetscCall(BVSetSizesFromVec(basis, like, svd->ncv));
  }
  PetscInt j = 0;
  for (const std::size_t l : lanes_by_value(spectrum, svd->nsv)) {
    PetscScalar* entries = nullptr;
    PetscCall(VecGetArray(v.get(), &entries));
    std::visit(
        [&](const auto& panels) {
          for (std::size_t i = 0; i < panels[0].size() / lanes; ++i)
            entries[i] = panels[l / lanes][i * lanes + l % lanes];
        },
        spectrum.vectors);
    PetscCall(VecRestoreArray(v.get(), &entries));
    PetscCall(MatMult(svd->OP, v.get(), u.get()));
    PetscCall(VecNormalize(u.get(), nullptr));
    PetscCall(BVInsertVec(svd->V, j, v.get()));
    PetscCall(BVInsertVec(svd->U, j++, u.get()));
  }
  return success;
}

PetscErrorCode create_block(SVD svd) {
  svd->ops->setup = set_up_block;
  svd->ops->solve = solve_with_block;
  svd->ops->computevectors = fill_bases;
  return success;
}

}  // namespace

void register_block_type() { linalg::check(SVDRegister(block_type, create_block)); }

void attach(SVD svd, BlockContext& context) { svd->data = &context; }

}  // namespace blendspace::svd
