#include "svd/block/slepc_type.hpp"

/// PETSc calls this when it loads libsvdblock.so, and derives its name from the file's.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::visibility("default")]] PetscErrorCode PetscDLLibraryRegister_svdblock() {
  return blendspace::svd::register_block_type();
}
