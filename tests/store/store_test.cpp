#include <gtest/gtest.h>

#include <csignal>
#include <cstring>

#include "core/error.hpp"
#include "store/checkpoint_folder.hpp"
#include "store/scratch.hpp"
#include "store/writer.hpp"
#include "support/shared_folder.hpp"

namespace blendspace::store {
namespace {

using parallel::ArraySink;
using parallel::Comm;

/// Rank r has r rows of two numbers, so the first has none. Together they count up from 0.
void write_counting(ArraySink& sink) {
  const Index rank = sink.comm().rank();
  std::vector<Index> mine;
  for (Index i = 0; i < 2 * rank; ++i) mine.push_back(rank * (rank - 1) + i);
  sink.write("/counting", mine, 2);
}

void expect_counting(const parallel::ArraySource& source) {
  const Index ranks = Comm::world().size();
  const Buffer<Index> all = source.read<Index>("/counting");
  EXPECT_EQ(std::ssize(all), ranks * (ranks - 1));
  for (Index i = 0; i < std::ssize(all); ++i) EXPECT_EQ(all[i], i);
}

TEST(Writer, JoinsTheRanksRowsAndStringsInTheirOrder) {
  const Comm comm = Comm::world();
  const testing::SharedFolder folder;
  Writer writer(comm, folder.path() / "file.h5");
  write_counting(writer);
  StringTable mine;
  mine.push_back(std::string(comm.rank(), 'x'));
  writer.write_strings("/strings", mine);
  EXPECT_FALSE(exists(folder.path() / "file.h5"));
  writer.commit();

  const Reader reader(folder.path() / "file.h5");
  expect_counting(reader);
  const StringTable all = reader.read_strings("/strings", 0, comm.size());
  for (int rank = 0; rank < comm.size(); ++rank) EXPECT_EQ(all[rank], std::string(rank, 'x'));
}

TEST(Writer, OffsetsGoPastThirtyTwoBits) {
  const Comm comm = Comm::world();
  const testing::SharedFolder folder;
  constexpr std::uint64_t large = 3'000'000'000;
  Writer writer(comm, folder.path() / "file.h5");
  writer.write_offsets("/offsets", std::vector<std::uint64_t>{0, large, 2 * large});
  writer.commit();
  const Buffer<std::uint64_t> offsets =
      Reader(folder.path() / "file.h5").read<std::uint64_t>("/offsets");
  EXPECT_EQ(std::ssize(offsets), 2 * comm.size() + 1);
  for (std::size_t i = 0; i < offsets.size(); ++i) EXPECT_EQ(offsets[i], i * large);
}

TEST(Writer, AnIndexOfChunksOutgrowsTheCacheOfMetadata) {
  const Comm comm = Comm::world();
  const testing::SharedFolder folder;
  constexpr Index share = 2'750'000'123;
  if (comm.size() != 2 || comm.any(std::filesystem::space(folder.path()).available < 4 * share))
    GTEST_SKIP() << "needs two ranks, and 11 GB of disk";
  Writer writer(comm, folder.path() / "file.h5");
  writer.stream(
      "/bytes", Element::uint8, share, Writer::flat,
      [&](Index /*first*/, Index count, void* out) { std::memset(out, 'a' + comm.rank(), count); });
  writer.commit();
  const Reader reader(folder.path() / "file.h5");
  for (Index at = share - 1; at >= 0; at -= share / 100)
    EXPECT_EQ(reader.read<char>("/bytes", comm.rank() * share + at, 1)[0], 'a' + comm.rank());
}

TEST(Scratch, IsReadWholeByEveryRankAndThenRemoved) {
  const Comm comm = Comm::world();
  const testing::SharedFolder folder;
  {
    const Scratch scratch(comm, folder.path() / "model.h5", write_counting);
    expect_counting(scratch.reader());
    comm.barrier();
  }
  comm.barrier();
  EXPECT_TRUE(is_empty(folder.path()));
}

class Checkpoint : public ::testing::Test {
 protected:
  static constexpr double never = 1e9;

  CheckpointFolder open(double interval_seconds) const {
    return {Comm::world(), folder.path(), interval_seconds, "model.h5"};
  }

  testing::SharedFolder folder;
};

TEST_F(Checkpoint, TheNextRunFindsTheLastStateUntilItIsCleared) {
  {
    CheckpointFolder first = open(0);
    EXPECT_EQ(first.saved(), nullptr);
    first.save_matrix("these inputs", write_counting);
    first.offer(3, write_counting);
    first.offer(4, write_counting);
  }
  CheckpointFolder second = open(0);
  EXPECT_EQ(second.identity(), "these inputs");
  EXPECT_EQ(second.resumed_at(), 4);
  EXPECT_NE(second.saved(), nullptr);
  if (second.saved() != nullptr) expect_counting(*second.saved());
  second.clear();
  Comm::world().barrier();
  EXPECT_FALSE(exists(folder.path() / "matrix.h5") || exists(folder.path() / "state.h5"));
}

TEST_F(Checkpoint, ASignalOnOneRankSavesAndStopsAll) {
  const Comm comm = Comm::world();
  {
    CheckpointFolder first = open(never);
    first.save_matrix("these inputs", write_counting);
    first.offer(1, write_counting);
    EXPECT_FALSE(exists(folder.path() / "state.h5"));
    if (comm.rank() == comm.size() - 1) std::raise(SIGUSR1);
    EXPECT_THROW(first.offer(2, write_counting), Interrupted);
  }
  EXPECT_EQ(open(never).resumed_at(), 2);
}

TEST_F(Checkpoint, AFileOfTheUsersIsRefusedAndLeftAlone) {
  const std::string path = folder.write("matrix.h5", "not a checkpoint");
  EXPECT_THROW(open(never), InputError);
  EXPECT_EQ(testing::read_file(path), "not a checkpoint");
}

}  // namespace
}  // namespace blendspace::store
