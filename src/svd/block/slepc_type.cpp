#include "svd/block/slepc_type.hpp"

#include <slepc/private/svdimpl.h>

#include <exception>
#include <optional>

#include "core/error.hpp"
#include "core/simd.hpp"

namespace blendspace::svd {
namespace {

using linalg::as_object;
using linalg::check;
using linalg::success;

/// One of SLEPc's settings that this type overrules, so that the next type can have it back.
class Overruled {
 public:
  void set(PetscInt& setting, PetscInt value) {
    restore(setting);
    theirs_ = std::exchange(setting, value);
    ours_ = value;
  }
  /// Unless the program has set it since.
  void restore(PetscInt& setting) {
    if (std::exchange(ours_, std::nullopt) == setting) setting = theirs_;
  }

 private:
  PetscInt theirs_ = 0;
  std::optional<PetscInt> ours_;
};

struct Borrowed {
  PetscBool implicit_transpose = PETSC_FALSE;
  Overruled ncv;
  Overruled mpd;
  Overruled max_it;
};

/// All that an SVD object of this type owns.
struct State {
  BlockRequest request;
  const linalg::TallMatrix* lent = nullptr;
  /// The operator, or its transpose if that is the tall one.
  linalg::OwnedMat tall;
  /// From SVDSetInitialSpaces.
  Panels<float> start;
  std::shared_ptr<const linalg::TallMatrix> matrix;
  VerifiedSolve result;
  std::exception_ptr failure;
  Borrowed borrowed;
};

State& state_of(SVD svd) { return *static_cast<State*>(svd->data); }
MPI_Comm comm_of(SVD svd) { return PetscObjectComm(as_object(svd)); }

PetscErrorCode code_for(const std::exception& caught) {
  if (dynamic_cast<const std::bad_alloc*>(&caught) != nullptr) return PETSC_ERR_MEM;
  if (dynamic_cast<const NotConverged*>(&caught) != nullptr) return PETSC_ERR_CONV_FAILED;
  return dynamic_cast<const Error*>(&caught) != nullptr ? PETSC_ERR_USER_INPUT : PETSC_ERR_LIB;
}

/// An exception cannot cross SLEPc, and so becomes one of its errors.
template <class Work>
PetscErrorCode reporting(SVD svd, Work work) {
  try {
    work();
  } catch (const std::exception& caught) {
    state_of(svd).failure = std::current_exception();
    SETERRQ(PETSC_COMM_SELF, code_for(caught), "The solver 'block' failed: %s", caught.what());
  }
  return success;
}

PetscErrorCode refuse_what_is_not_supported(SVD svd) {
  SVDCheckStandard(svd);
  SVDCheckDefinite(svd);
  SVDCheckUnsupported(svd, SVD_FEATURE_CONVERGENCE | SVD_FEATURE_STOPPING);
  PetscCheck(svd->which == SVD_LARGEST, comm_of(svd), PETSC_ERR_SUP,
             "The solver 'block' finds only the largest singular values; use -svd_type trlanczos");
  MatType type = nullptr;
  PetscCall(MatGetType(svd->OP, &type));
  PetscCheck(linalg::TallMatrix::can_view(svd->OP), comm_of(svd), PETSC_ERR_SUP,
             "The solver 'block' needs an AIJ matrix, not one of type '%s'; use MatConvert(), or "
             "-svd_type cross",
             type);
  PetscBool is_assembled = PETSC_FALSE;
  PetscCall(MatAssembled(svd->OP, &is_assembled));
  PetscCheck(is_assembled, comm_of(svd), PETSC_ERR_ARG_WRONGSTATE,
             "The matrix is not assembled; call MatAssemblyBegin() and MatAssemblyEnd()");
  return success;
}

/// PETSc cannot transpose an LRC matrix, but (A + U C Vᵀ)ᵀ is Aᵀ + V C Uᵀ.
PetscErrorCode transpose(Mat wide, linalg::OwnedMat& tall) {
  PetscBool has_term = PETSC_FALSE;
  PetscCall(PetscObjectTypeCompare(as_object(wide), MATLRC, &has_term));
  if (has_term == PETSC_FALSE) return MatTranspose(wide, MAT_INITIAL_MATRIX, tall.out());
  Mat stored = nullptr;
  Mat left = nullptr;
  Vec weights = nullptr;
  Mat right = nullptr;
  PetscCall(MatLRCGetMats(wide, &stored, &left, &weights, &right));
  linalg::OwnedMat turned;
  PetscCall(MatTranspose(stored, MAT_INITIAL_MATRIX, turned.out()));
  return MatCreateLRC(turned.get(), right, weights, left, tall.out());
}

PetscErrorCode take_tall_operator(SVD svd, linalg::OwnedMat& tall) {
  PetscInt rows = 0;
  PetscInt columns = 0;
  PetscCall(MatGetSize(svd->OP, &rows, &columns));
  if (rows < columns && svd->expltrans == PETSC_FALSE) return transpose(svd->OP, tall);
  PetscCall(PetscObjectReference(as_object(svd->A)));
  *tall.out() = svd->A;
  return success;
}

/// SLEPc has swapped the two spaces of a wide matrix, so these are vectors over the short side.
void take_initial_space(SVD svd, Panels<float>& start) {
  for (PetscInt j = 0; j < -svd->nini; ++j) {
    copy_to_lane(svd->IS[j], start, j);
    check(VecDestroy(&svd->IS[j]));
  }
  if (svd->nini < 0) check(PetscFree(svd->IS));
  svd->nini = 0;
}

PetscErrorCode reset_block(SVD svd) {
  State& state = state_of(svd);
  state = {.request = state.request, .lent = state.lent, .borrowed = state.borrowed};
  return success;
}

PetscErrorCode drop_bases(SVD svd) {
  PetscCall(BVDestroy(&svd->V));
  PetscCall(BVDestroy(&svd->U));
  return SVDGetBV(svd, &svd->V, &svd->U);
}

PetscErrorCode set_up_block(SVD svd) {
  PetscCall(reset_block(svd));
  PetscCall(reporting(svd, [&] { take_initial_space(svd, state_of(svd).start); }));
  PetscCall(refuse_what_is_not_supported(svd));
  PetscCall(take_tall_operator(svd, state_of(svd).tall));
  svd->nsv = std::max<PetscInt>(1, svd->nsv);
  Borrowed& borrowed = state_of(svd).borrowed;
  borrowed.ncv.set(svd->ncv, svd->nsv);
  borrowed.mpd.set(svd->mpd, svd->nsv);
  if (svd->max_it < 0) borrowed.max_it.set(svd->max_it, default_iterations);
  svd->leftbasis = PETSC_FALSE;
  // The vectors lie in panels until they are asked for, so SLEPc's basis gets one row a rank.
  PetscCall(drop_bases(svd));
  PetscCall(BVSetType(svd->V, BVSVEC));
  PetscCall(BVSetSizes(svd->V, 1, PETSC_DECIDE, svd->ncv));
  return SVDAllocateSolution(svd, 0);
}

BlockRequest request_of(SVD svd, double unit) {
  const State& state = state_of(svd);
  BlockRequest request = state.request;
  request.rank = svd->nsv;
  request.tolerance = svd->tol;
  request.max_iterations = svd->max_it;
  if (!state.start.empty()) request.start = &state.start;
  request.monitor = [=](Index iteration, std::span<const double> values,
                        std::span<const double> residuals, Index converged) {
    std::ranges::transform(values, svd->sigma, [&](double value) { return value * unit; });
    std::ranges::copy(residuals, svd->errest);
    check(SVDMonitor(svd, static_cast<PetscInt>(iteration), static_cast<PetscInt>(converged),
                     svd->sigma, svd->errest, static_cast<PetscInt>(values.size())));
  };
  return request;
}

/// A triplet counts as converged only if its true residual passes, and those of all larger ones.
PetscErrorCode solve_with_block(SVD svd) {
  State& state = state_of(svd);
  // The operator of a lent view is scaled already.
  double unit = 1;
  PetscCall(reporting(svd, [&] {
    if (state.lent != nullptr) {
      state.matrix = {std::shared_ptr<void>(), state.lent};
    } else {
      state.matrix = std::make_shared<const linalg::TallMatrix>(state.tall.get());
      unit = state.matrix->unit;
    }
    if (unit > 0) state.result = solve_and_check(*state.matrix, request_of(svd, unit));
  }));
  svd->its = static_cast<PetscInt>(state.result.spectrum.iterations);
  svd->nconv = 0;
  for (const Triplet& triplet : state.result.triplets) {
    if (!(triplet.residual <= svd->tol)) break;
    svd->sigma[svd->nconv] = triplet.value * unit;
    svd->errest[svd->nconv++] = triplet.residual;
  }
  const bool ran_out = state.result.spectrum.outcome == Spectrum::Outcome::out_of_iterations;
  svd->reason = svd->nconv == svd->nsv ? SVD_CONVERGED_TOL
                : ran_out              ? SVD_DIVERGED_ITS
                                       : SVD_DIVERGED_BREAKDOWN;
  return success;
}

/// The vectors are produced by rows, and a basis holds them by columns.
void fill_basis(BV basis, Vec like, PetscInt columns, const SingularVectors& vectors, Index width) {
  const Index rows = vectors.owners.size();
  check(BVSetType(basis, BVSVEC));
  check(BVSetSizesFromVec(basis, like, columns));
  auto column_length = static_cast<PetscInt>(rows);
#if SLEPC_VERSION_GE(3, 20, 0)
  check(BVGetLeadingDimension(basis, &column_length));
#endif
  PetscScalar* entries = nullptr;
  check(BVGetArray(basis, &entries));
  constexpr Index slab_rows = 256;
  Buffer<double> slab(slab_rows * width);
  for (Index first = 0; first < rows; first += slab_rows) {
    const Index count = std::min(slab_rows, rows - first);
    vectors.produce(first, count, slab.data());
    for (Index j = 0; j < width; ++j) {
      for (Index i = 0; i < count; ++i)
        entries[j * column_length + first + i] = slab[i * width + j];
    }
  }
  check(BVRestoreArray(basis, &entries));
}

PetscErrorCode fill_bases(SVD svd) {
  PetscCall(drop_bases(svd));
  return reporting(svd, [&] {
    State& state = state_of(svd);
    const VerifiedSolve& result = state.result;
    const BothSides sides =
        vectors_of(state.matrix, result.spectrum, result.triplets, Element::float64, false, true);
    linalg::OwnedVec v;
    linalg::OwnedVec u;
    check(MatCreateVecs(state.tall.get(), v.out(), u.out()));
    fill_basis(svd->V, v.get(), svd->ncv, sides.over_coordinates, std::ssize(result.triplets));
    fill_basis(svd->U, u.get(), svd->ncv, sides.over_lines, std::ssize(result.triplets));
  });
}

constexpr std::array<const char*, 3> partitioning_names{"auto", "never", "always"};

/// PETSc's macros need this name for the second argument, whose type differs between versions.
template <class Items>
PetscErrorCode read_options(SVD svd,
                            Items PetscOptionsObject) {  // NOLINT(readability-identifier-naming)
  BlockRequest& request = state_of(svd).request;
  PetscOptionsHeadBegin(PetscOptionsObject, "SVD block options");
  PetscInt seed = 0;
  PetscBool is_set = PETSC_FALSE;
  PetscCall(
      PetscOptionsInt("-svd_block_seed", "Seed of the start vectors", "", seed, &seed, &is_set));
  if (is_set == PETSC_TRUE) request.seed = seed;
  PetscBool precise = request.precise ? PETSC_TRUE : PETSC_FALSE;
  PetscCall(PetscOptionsBool("-svd_block_double", "Iterate in double precision at any tolerance",
                             "", precise, &precise, nullptr));
  request.precise = precise == PETSC_TRUE;
  PetscBool merges = request.merges_twins ? PETSC_TRUE : PETSC_FALSE;
  PetscCall(PetscOptionsBool("-svd_block_twins", "Merge twin rows and columns before the solve", "",
                             merges, &merges, nullptr));
  request.merges_twins = merges == PETSC_TRUE;
  auto partitioning = static_cast<PetscInt>(request.partitioning);
  PetscCall(PetscOptionsEList("-svd_block_deal", "Move rows between ranks, so that less is sent",
                              "", partitioning_names.data(), partitioning_names.size(),
                              partitioning_names.at(partitioning), &partitioning, nullptr));
  request.partitioning = static_cast<Partitioning>(partitioning);
  PetscOptionsHeadEnd();
  return success;
}

PetscErrorCode view_block(SVD svd, PetscViewer viewer) {
  PetscBool is_text = PETSC_FALSE;
  PetscCall(PetscObjectTypeCompare(as_object(viewer), PETSCVIEWERASCII, &is_text));
  if (is_text == PETSC_FALSE) return success;
  const BlockRequest& request = state_of(svd).request;
  const std::string line =
      fmt::format("{} vectors a block, seed {}, precision {}, dealing {}", simd::lanes,
                  request.seed, request.precise ? "double" : "single where the tolerance allows",
                  partitioning_names.at(static_cast<std::size_t>(request.partitioning)));
  return PetscViewerASCIIPrintf(viewer, "  %s\n", line.c_str());
}

PetscErrorCode destroy_block(SVD svd) {
  Borrowed& borrowed = state_of(svd).borrowed;
  svd->impltrans = borrowed.implicit_transpose;
  borrowed.ncv.restore(svd->ncv);
  borrowed.mpd.restore(svd->mpd);
  borrowed.max_it.restore(svd->max_it);
  // Another type would take the bases as they are, though they may have one row a rank.
  if (svd->V != nullptr) PetscCall(drop_bases(svd));
  delete static_cast<State*>(std::exchange(svd->data, nullptr));
  return success;
}

PetscErrorCode create_block(SVD svd) {
  // Otherwise SLEPc would store the transpose of every matrix, which a tall one does not need.
  svd->data = new (std::nothrow) State{.borrowed = {std::exchange(svd->impltrans, PETSC_TRUE)}};
  PetscCheck(svd->data != nullptr, PETSC_COMM_SELF, PETSC_ERR_MEM, "Out of memory");
  svd->ops->setfromoptions = read_options;
  svd->ops->setup = set_up_block;
  svd->ops->solve = solve_with_block;
  svd->ops->computevectors = fill_bases;
  svd->ops->view = view_block;
  svd->ops->reset = reset_block;
  svd->ops->destroy = destroy_block;
  return success;
}

}  // namespace

PetscErrorCode register_block_type() { return SVDRegister(block_type, create_block); }

BlockRequest& block_request(SVD svd) { return state_of(svd).request; }

void lend_view(SVD svd, const linalg::TallMatrix& matrix) { state_of(svd).lent = &matrix; }

VerifiedSolve take_result(SVD svd) {
  State& state = state_of(svd);
  if (state.failure) std::rethrow_exception(state.failure);
  return std::move(state.result);
}

}  // namespace blendspace::svd
