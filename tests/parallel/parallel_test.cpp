#include "core/error.hpp"
#include "core/random.hpp"
#include "parallel/dictionary.hpp"
#include "parallel/halo.hpp"
#include "store/reader.hpp"
#include "store/writer.hpp"
#include "support/shared_folder.hpp"

#include <gtest/gtest.h>

#include <cstdint>
#include <cstring>
#include <filesystem>
#include <numeric>
#include <set>
#include <string>
#include <vector>

namespace blendspace::parallel {

TEST(Agree, EveryRankThrowsWhatOneSaw) {
  const Comm comm = Comm::world();
  std::string message;
  try {
    comm.agree([&] {
      if (comm.rank() + 1 == comm.size()) fail<UsageError>("seen by the last rank");
    });
  } catch (const UsageError& error) {
    message = error.what();
  }
  EXPECT_EQ(message, "seen by the last rank");
}

TEST(Halo, FetchesAndReducesRowsOfOtherRanks) {
  const Comm comm = Comm::world();
  const Partition owners = Partition::even(comm, 3);
  std::vector<Index> owned(owners.size());
  std::iota(owned.begin(), owned.end(), 10 + owners.begin());
  const Halo halo(comm, owners, std::vector<Index>{0, 2});
  EXPECT_EQ(halo.fetch(owned.data()), (Buffer<Index>{10, 12}));
  halo.reduce(std::vector<Index>{1, 1}.data(), owned.data());
  EXPECT_EQ(comm.all_gather(owned), (std::vector<Index>{10 + comm.size(), 11, 12 + comm.size()}));
}

TEST(Dictionary, NumbersStringsInTheOrderOfTheirBytes) {
  const Comm comm = Comm::world();
  for (int seed = 0; seed < 20; ++seed) {
    Random random(seed);
    std::set<std::string> all;
    StringTable mine;
    for (int i = 0; i < seed * seed * 5; ++i) {
      std::string label(random.below(3) * 7, 'x');
      while (random.below(4) != 0) label += "ab\xC3"[random.below(3)];
      all.insert(label);
      if (i % comm.size() == comm.rank()) mine.push_back(label);
    }
    const std::vector sorted(all.begin(), all.end());
    const parallel::Numbered numbered = parallel::number_strings(comm, mine);
    EXPECT_EQ(numbered.dictionary.owners.total(), std::ssize(sorted));
    for (std::size_t i = 0; i < mine.size(); ++i) EXPECT_EQ(sorted.at(numbered.ids[i]), mine[i]);
    EXPECT_EQ(look_up(comm, numbered.dictionary, mine), numbered.ids);
  }
}

TEST(Writer, OffsetsGoPastThirtyTwoBits) {
  const Comm comm = Comm::world();
  const testing::SharedFolder folder;
  constexpr std::uint64_t large = 3'000'000'000;
  store::Writer writer(comm, folder.path() / "file.h5");
  writer.write_offsets("/offsets", std::vector<std::uint64_t>{0, large, 2 * large});
  writer.commit();
  const Buffer<std::uint64_t> offsets =
      store::Reader(folder.path() / "file.h5").read<std::uint64_t>("/offsets");
  EXPECT_EQ(std::ssize(offsets), 2 * comm.size() + 1);
  for (std::size_t i = 0; i < offsets.size(); ++i) EXPECT_EQ(offsets[i], i * large);
}

TEST(Writer, AnIndexOfChunksOutgrowsTheCacheOfMetadata) {
  const Comm comm = Comm::world();
  const testing::SharedFolder folder;
  constexpr Index share = 2'750'000'123;
  if (comm.size() != 2 || comm.any(std::filesystem::space(folder.path()).available < 4 * share))
    GTEST_SKIP() << "needs two ranks, and 11 GB of disk";
  store::Writer writer(comm, folder.path() / "file.h5");
  writer.stream(
      "/bytes", Element::uint8, share, store::Writer::flat,
      [&](Index /*first*/, Index count, void* out) { std::memset(out, 'a' + comm.rank(), count); });
  writer.commit();
  const store::Reader reader(folder.path() / "file.h5");
  for (Index at = share - 1; at >= 0; at -= share / 100)
    EXPECT_EQ(reader.read<char>("/bytes", comm.rank() * share + at, 1)[0], 'a' + comm.rank());
}

}  // namespace blendspace::parallel
