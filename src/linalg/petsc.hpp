#pragma once

#include <petscmat.h>

#include <string>
#include <utility>
#include "parallel/comm.hpp"

namespace blendspace::linalg {

/// Collective. Starts PETSc and SLEPc unless they run already, and sets the user's options.
/// Every caller must pass them, since PETSc reads some, such as -log_view, only as it starts.
void start_petsc(parallel::Comm comm, const std::string& options);

/// Local. Turns PETSc's failure into an InputError with its message.
void check(PetscErrorCode code);

inline constexpr auto success = static_cast<PetscErrorCode>(0);

template <class Handle>
PetscObject as_object(Handle handle) {
  return reinterpret_cast<PetscObject>(handle);
}

/// Owns a PETSc object, filled as in `check(MatCreate(comm, a.out()))`.
template <class T, PetscErrorCode (*Destroy)(T*)>
class Owned {
 public:
  Owned() = default;
  Owned(Owned&& from) noexcept : raw_(std::exchange(from.raw_, nullptr)) {}
  Owned& operator=(Owned from) noexcept {
    std::swap(raw_, from.raw_);
    return *this;
  }
  /// Collective unless empty.
  ~Owned() { static_cast<void>(Destroy(&raw_)); }
  T get() const noexcept { return raw_; }
  T* out() noexcept { return &raw_; }

 private:
  T raw_ = nullptr;
};
using OwnedMat = Owned<Mat, MatDestroy>;
using OwnedVec = Owned<Vec, VecDestroy>;

}  // namespace blendspace::linalg
