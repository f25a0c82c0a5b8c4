#include <limits>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/random.hpp"
#include "core/simd.hpp"
#include "svd/block/slepc_type.hpp"
#include "svd/checked.hpp"

namespace blendspace::svd {
namespace {

using linalg::check;
using simd::lanes;

struct Monitor {
  Progress progress{"factoring"};
  /// Showing progress may stop the work, and an exception cannot cross SLEPc.
  std::exception_ptr stop;
};

PetscErrorCode show_progress(SVD svd, PetscInt iteration, PetscInt converged, PetscReal* /*values*/,
                             PetscReal* /*errors*/, PetscInt /*count*/, void* context) {
  auto& monitor = *static_cast<Monitor*>(context);
  PetscInt wanted = 0;
  PetscCall(SVDGetDimensions(svd, &wanted, nullptr, nullptr));
  try {
    monitor.progress.update(converged, wanted, fmt::format("at iteration {}", iteration));
  } catch (...) {
    monitor.stop = std::current_exception();
    return PETSC_ERR_USER;
  }
  return linalg::success;
}

PetscErrorCode solve_unless_stopped(SVD svd, const Monitor& monitor) {
  const PetscErrorCode code = SVDSolve(svd);
  if (monitor.stop) std::rethrow_exception(monitor.stop);
  return code;
}

/// SLEPc's own random start would depend on the rank count.
void set_start(SVD svd, const linalg::TallMatrix& matrix, std::uint64_t seed) {
  linalg::OwnedVec start;
  check(MatCreateVecs(matrix.petsc(), start.out(), nullptr));
  PetscScalar* entries = nullptr;
  check(VecGetArray(start.get(), &entries));
  for (Index i = 0; i < matrix.coordinates.size(); ++i)
    entries[i] = Random(mix(seed, matrix.coordinates.begin() + i)).uniform() - 0.5;
  check(VecRestoreArray(start.get(), &entries));
  check(SVDSetInitialSpaces(svd, 1, start.out(), 0, nullptr));
}

void require_indexable(const linalg::TallMatrix& matrix, const Attempt& attempt) {
  const Index rows =
      matrix.comm.max(attempt.type == SVDCROSS ? matrix.coordinates.size() : matrix.lines.size());
  const Index vectors = 2 * attempt.request.rank + lanes;
  if (rows <= std::numeric_limits<PetscInt>::max() / vectors) return;
  fail(
      "--solver {} needs {} rows times {} vectors on one rank, which 32-bit indices cannot count; "
      "use --solver block, more ranks, or the preset index64",
      attempt.type, with_commas(rows), vectors);
}

Spectrum results_of(SVD svd, const linalg::TallMatrix& matrix, const Attempt& attempt) {
  PetscInt converged = 0;
  PetscInt iterations = 0;
  check(SVDGetConverged(svd, &converged));
  check(SVDGetIterationNumber(svd, &iterations));
  Spectrum spectrum{.vectors = Panels<double>(), .iterations = iterations};
  if (converged < attempt.request.rank) {
    spectrum.outcome = Spectrum::Outcome::out_of_iterations;
    return spectrum;
  }
  linalg::OwnedVec v;
  linalg::OwnedVec u;
  check(MatCreateVecs(matrix.petsc(), v.out(), u.out()));
  EPS eigensolver = nullptr;
  if (attempt.type == SVDCROSS) check(SVDCrossGetEPS(svd, &eigensolver));
  for (PetscInt j = 0; j < attempt.request.rank; ++j) {
    check(SVDGetSingularTriplet(svd, j, &spectrum.values.emplace_back(), nullptr, nullptr));
    if (eigensolver != nullptr) {
      // Asking the SVD object would have it form the whole long factor in float64.
      check(EPSGetEigenvector(eigensolver, j, v.get(), nullptr));
    } else {
      check(SVDGetSingularTriplet(svd, j, nullptr, u.get(), v.get()));
      copy_to_lane(u.get(), spectrum.long_vectors, j);
    }
    copy_to_lane(v.get(), std::get<Panels<double>>(spectrum.vectors), j);
  }
  spectrum.values.resize(simd::padded(spectrum.values.size()), -1);
  return spectrum;
}

/// Relative to the value, but for a value that is zero as far as float64 can tell.
PetscErrorCode relative_unless_null(SVD /*svd*/, PetscReal value, PetscReal residual,
                                    PetscReal* error, void* /*context*/) {
  *error = residual < 1e-17 ? 0 : residual / std::max(value, 1e-12);
  return linalg::success;
}

/// SLEPc's solvers start from one vector, and so may find a repeated value only once.
Spectrum with_missed_copies(const linalg::TallMatrix& matrix, Spectrum found,
                            BlockRequest request) {
  request = {.rank = request.rank,
             .tolerance = request.tolerance,
             .seed = request.seed,
             .precise = true,
             .partitioning = Partitioning::never,
             .known = &found};
  Spectrum checked = solve_block(matrix, request);
  const auto sorted = [](std::vector<double> values) {
    std::ranges::sort(values, std::greater());
    return values;
  };
  const std::vector<double> before = sorted(found.values);
  const std::vector<double> after = sorted(checked.values);
  checked.iterations = found.iterations;
  for (Index i = 0; i < std::min(request.rank, std::ssize(after)); ++i) {
    if (after[i] > before[i] * (1 + request.tolerance) + 1e-7 * after[0]) return checked;
  }
  found.next_value = checked.next_value;
  return found;
}

Spectrum solve_with_slepcs_own(SVD svd, const linalg::TallMatrix& matrix, const Attempt& attempt,
                               const Monitor& monitor) {
  if (attempt.type == SVDTRLANCZOS || attempt.type == SVDRANDOMIZED)
    check(SVDSetConvergenceTestFunction(svd, relative_unless_null, nullptr, nullptr));
  require_indexable(matrix, attempt);
  set_start(svd, matrix, attempt.request.seed);
  const PetscErrorCode code = solve_unless_stopped(svd, monitor);
  // These come from the small dense problems, which every rank solves alike.
  if (code == PETSC_ERR_LIB || code == PETSC_ERR_CONV_FAILED || code == PETSC_ERR_FP ||
      code == PETSC_ERR_USER_INPUT || code == PETSC_ERR_PLIB)
    fail<NotConverged>("the {} solver broke down (PETSc's error {}); choose another --solver",
                       attempt.type, static_cast<int>(code));
  check(code);
  return results_of(svd, matrix, attempt);
}

}  // namespace

VerifiedSolve run_slepc(const linalg::TallMatrix& matrix, Attempt& attempt) {
  check(register_block_type());
  const BlockRequest& request = attempt.request;
  Monitor monitor;
  linalg::Owned<SVD, SVDDestroy> owned;
  check(SVDCreate(matrix.comm.get(), owned.out()));
  SVD svd = owned.get();
  check(SVDSetOperators(svd, matrix.petsc(), nullptr));
  check(SVDSetImplicitTranspose(svd, PETSC_TRUE));
  check(SVDSetType(svd, attempt.type.c_str()));
  const bool was_block = attempt.type == block_type;
  if (was_block) block_request(svd) = request;
  check(SVDSetDimensions(svd, static_cast<PetscInt>(request.rank), PETSC_DEFAULT, PETSC_DEFAULT));
  const auto most_iterations =
      static_cast<PetscInt>(std::min<Index>(request.max_iterations, 1 << 30));
  // SLEPc's estimates are made before the vectors are rounded for storage.
  check(SVDSetTolerances(svd, request.tolerance * (was_block ? 1 : 0.5), most_iterations));

  check(SVDMonitorSet(svd, show_progress, &monitor, nullptr));
  if (attempt.takes_options) check(SVDSetFromOptions(svd));
  PetscInt wanted = 0;
  check(SVDGetDimensions(svd, &wanted, nullptr, nullptr));
  if (wanted != request.rank) fail<UsageError>("--petsc cannot set -svd_nsv; give -k instead");
  SVDType type = nullptr;
  check(SVDGetType(svd, &type));
  attempt.type = type;
  if (attempt.type == block_type) {
    if (!was_block) block_request(svd) = request;
    lend_view(svd, matrix);
    const PetscErrorCode code = solve_unless_stopped(svd, monitor);
    VerifiedSolve result = take_result(svd);
    check(code);
    return result;
  }
  Spectrum spectrum = solve_with_slepcs_own(svd, matrix, attempt, monitor);
  owned = {};
  if (spectrum.outcome != Spectrum::Outcome::converged) return {std::move(spectrum)};
  return check_spectrum(matrix, with_missed_copies(matrix, std::move(spectrum), request), request);
}

}  // namespace blendspace::svd
