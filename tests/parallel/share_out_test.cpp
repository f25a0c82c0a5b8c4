#include "parallel/share_out.hpp"

#include <gtest/gtest.h>

#include "core/error.hpp"

namespace blendspace::parallel {
namespace {

TEST(ShareOut, DoesEachUnitFromTheFirstOnce) {
  const Comm comm = Comm::world();
  for (const Index first : {0, 5, 22, 23}) {
    std::vector<Index> times(23, 0);
    Index done = first;
    share_out(
        comm, "testing", 23, [&](Index unit) { ++times.at(unit); }, [&](Index now) { done = now; },
        first);
    comm.reduce_in_place(times);
    for (Index unit = 0; unit < 23; ++unit) EXPECT_EQ(times[unit], unit >= first ? 1 : 0);
    EXPECT_EQ(done, 23);
  }
}

TEST(ShareOut, FailsOnAllRanksIfOneDoes) {
  const auto work = [](Index unit) {
    if (unit == 7) fail("unit 7 fails");
  };
  EXPECT_THROW(share_out(Comm::world(), "testing", 20, work), InputError);
}

}  // namespace
}  // namespace blendspace::parallel
