#include "python/native/factoring.hpp"

#include "blendspace/error.hpp"

namespace blendspace::python {

const char* why_only_asking() {
  return "this Blendspace was installed without MPI, PETSc and SLEPc, so it can ask models but "
         "cannot "
         "build or factor; install those, and then install it again";
}

int self_communicator() { throw UsageError(why_only_asking()); }

Factored factor(const CscMatrix& /*matrix*/, const FactoringRequest& /*request*/) {
  throw UsageError(why_only_asking());
}

}  // namespace blendspace::python
