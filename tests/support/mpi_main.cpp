#include <gtest/gtest.h>

#include "core/log.hpp"
#include "parallel/runtime.hpp"

int main(int argc, char** argv) {
  using namespace blendspace;
  const parallel::Runtime runtime;
  const parallel::RankGroup group(MPI_COMM_WORLD);
  const auto comm = parallel::Comm::world();
  log::silence(true);
  GTEST_FLAG_SET(brief, true);
  ::testing::InitGoogleTest(&argc, argv);
  return comm.max(RUN_ALL_TESTS());
}
