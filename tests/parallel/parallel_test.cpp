#include "core/error.hpp"
#include "core/random.hpp"
#include "parallel/dictionary.hpp"
#include "parallel/halo.hpp"
#include "parallel/key_groups.hpp"
#include "parallel/nonblocking.hpp"

#include <gtest/gtest.h>

#include <cstdint>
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

TEST(KeyGroups, EveryItemLearnsItsGroupsTotal) {
  const Comm comm = Comm::world();
  // Rank r has the keys below 10 r, each twice, so the first rank has none.
  std::vector<std::uint64_t> keys(20 * static_cast<std::size_t>(comm.rank()));
  for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = mix(i / 2);
  const KeyGroups groups(comm, keys);
  EXPECT_EQ(groups.size(), keys.size() / 2);
  Buffer<Index> counts(groups.size(), 0);
  for (std::size_t i = 0; i < keys.size(); ++i) ++counts[groups.of(i)];
  groups.combine(counts, std::plus());
  for (std::size_t i = 0; i < keys.size(); ++i)
    EXPECT_EQ(counts[groups.of(i)], 2 * (comm.size() - 1 - i / 20)) << i;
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

TEST(Halo, CarriesRowsOfAnyWidthInAnyOrder) {
  const Comm comm = Comm::world();
  const auto rows_of = [](std::size_t width) { return std::min<Index>(3000, 600'000 / width); };
  const auto wanted_by = [&](int rank, std::size_t width) {
    Random random(mix(rank, width));
    std::vector<Index> wanted(rank == 1 ? 0 : 300'000 / (width + 20));
    for (Index& row : wanted) row = static_cast<Index>(random.below(rows_of(width)));
    return wanted;
  };
  // The widest rows do not fit a page of the window.
  for (const std::size_t width : {1, 16, 37, 9000}) {
    const Partition owners = Partition::even(comm, rows_of(width));
    const std::vector<Index> wanted = wanted_by(comm.rank(), width);
    const Halo halo(comm, owners, wanted);
    Buffer<double> owned(owners.size() * width);
    std::iota(owned.begin(), owned.end(), static_cast<double>(owners.begin() * width));
    Buffer<double> expected;
    for (const Index row : wanted) {
      for (std::size_t j = 0; j < width; ++j)
        expected.push_back(static_cast<double>(row * width + j));
    }
    EXPECT_TRUE(halo.fetch(owned.data(), width) == expected) << width;

    // No number is neutral to taking the least.
    Buffer<int> least(owners.size() * width, 99);
    halo.reduce(Buffer<int>(expected.size(), 50 - comm.rank()).data(), least.data(), width,
                [](int a, int b) { return std::min(a, b); });
    Buffer<int> expected_least(least.size(), 99);
    for (int rank = 0; rank < comm.size(); ++rank) {
      for (const Index row : wanted_by(rank, width)) {
        if (owners.owns(row))
          std::fill_n(&expected_least[(row - owners.begin()) * width], width, 50 - rank);
      }
    }
    EXPECT_TRUE(least == expected_least) << width;

    StringTable names;
    StringTable expected_names;
    for (Index row = owners.begin(); row < owners.end(); ++row)
      names.push_back(std::to_string(row));
    for (const Index row : wanted) expected_names.push_back(std::to_string(row));
    EXPECT_TRUE(halo.fetch(names) == expected_names) << width;
  }
}

TEST(Halo, ARowCrossesToEachOtherNodeOnce) {
  const Comm comm = Comm::world();
  std::vector<Index> all(1000);
  std::iota(all.begin(), all.end(), 0);
  const Partition owners = Partition::even(comm, std::ssize(all));
  const Halo halo(comm, owners, all);
  const Index before = traffic().bytes_between_nodes;
  EXPECT_TRUE(std::ranges::equal(halo.fetch(&all[owners.begin()]), all));
  EXPECT_EQ(comm.sum(traffic().bytes_between_nodes - before),
            (Nodes::of(comm).count() - 1) * all.size() * sizeof(Index));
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

TEST(Route, BringsRepliesBackInTheOrderOfAsking) {
  const Comm comm = Comm::world();
  std::vector<int> destinations;
  std::vector<Index> items;
  for (int i = 0; i < 5 * comm.rank(); ++i) {
    destinations.push_back(i * i % comm.size());
    items.push_back(i);
  }
  const Route route(comm, destinations);
  Buffer<Index> answers = route.send(items);
  for (Index& answer : answers) answer = 100 * answer + comm.rank();
  const Buffer<Index> replies = route.reply(answers);
  for (std::size_t i = 0; i < items.size(); ++i)
    EXPECT_EQ(replies.at(i), 100 * items[i] + destinations[i]);
}

TEST(RingShift, TakesTheItemsOfTheNextRank) {
  const Comm comm = Comm::world();
  const int after = (comm.rank() + 1) % comm.size();
  EXPECT_EQ(ring_shift(comm, Buffer<int>(comm.rank(), comm.rank())), Buffer<int>(after, after));
}

TEST(PendingMaximum, GivesTheHighestOfEachRound) {
  const Comm comm = Comm::world();
  PendingMaximum maximum(comm);
  for (const int sign : {1, -1}) {
    EXPECT_FALSE(maximum.is_pending());
    maximum.start(sign * comm.rank());
    EXPECT_TRUE(maximum.is_pending());
    std::optional<int> result;
    while (!result) result = maximum.result();
    EXPECT_EQ(result, sign > 0 ? comm.size() - 1 : 0);
  }
}

}  // namespace blendspace::parallel
