#include "linalg/petsc.hpp"

#include <slepcsys.h>

#include "core/error.hpp"
#include "parallel/runtime.hpp"

namespace blendspace::linalg {
namespace {

std::string petsc_message;

PetscErrorCode keep_message(MPI_Comm /*comm*/, int /*line*/, const char* /*function*/,
                            const char* /*file*/, PetscErrorCode code, PetscErrorType type,
                            const char* message, void* /*context*/) {
  if (type == PETSC_ERROR_INITIAL && message != nullptr) petsc_message = message;
  return code;
}

}  // namespace

void check(PetscErrorCode code) {
  if (code == 0) return;
  if (code == PETSC_ERR_MEM) throw std::bad_alloc();
  fail("PETSc failed: {} (error {}); check --petsc, or choose another --solver", petsc_message,
       static_cast<int>(code));
}

void start_petsc(parallel::Comm comm, const std::string& options) {
  PetscBool running = PETSC_FALSE;
  check(SlepcInitialized(&running));
  // PETSc starts on all ranks of its world at once, so that can only be MPI's if all are here.
  const bool starts_everywhere =
      !comm.any(running == PETSC_TRUE) && comm.size() == parallel::Comm::world().size();
  if (running == PETSC_FALSE) {
    if (!starts_everywhere) PETSC_COMM_WORLD = MPI_COMM_SELF;
    // Signals belong to the checkpoints.
    check(PetscOptionsSetValue(nullptr, "-no_signal_handler", "true"));
    check(PetscOptionsInsertString(nullptr, options.c_str()));
    check(SlepcInitializeNoArguments());
    // Monitors and logs are progress, and standard output holds only results.
    PETSC_STDOUT = stderr;
    check(PetscPushErrorHandler(keep_message, nullptr));
    parallel::before_finalize([] { static_cast<void>(SlepcFinalize()); });
  }
  check(PetscOptionsInsertString(nullptr, options.c_str()));
}

}  // namespace blendspace::linalg
