// Writes a seeded power-law knowledge graph with planted communities, as TSV shards.
#include "core/index.hpp"
#include "core/random.hpp"
#include "core/strings.hpp"

#include <fmt/format.h>
#include <fmt/os.h>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <string>

namespace {

using blendspace::Index;
using blendspace::Random;

constexpr Index communities = 64;
constexpr Index relations = 32;
constexpr Index shards = 16;

/// The chance of position i falls as i to the power −2/3.
Index power_law(Random& random, Index count) {
  const double u = random.uniform();
  return static_cast<Index>(u * u * u * static_cast<double>(count));
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 4) {
    fmt::print(stderr,
               "usage: generate FOLDER ASSERTIONS CONCEPTS [SEED [HUB_SHARE [LABEL_PADDING]]]\n");
    return 2;
  }
  const auto number = [&](int i, double otherwise) {
    return i < argc ? blendspace::parse_number(argv[i]).value() : otherwise;
  };
  const auto assertions = static_cast<Index>(number(2, 0));
  const Index members = std::max<Index>(1, static_cast<Index>(number(3, 0)) / communities);
  const double hub_share = number(5, 0);
  const std::string padding(static_cast<std::size_t>(number(6, 0)), 'x');
  std::filesystem::create_directories(argv[1]);
  for (Index shard = 0; shard < shards; ++shard) {
    auto file = fmt::output_file(fmt::format("{}/part-{:02}.tsv", argv[1], shard));
    Random random(blendspace::mix(static_cast<std::uint64_t>(number(4, 1)), shard));
    for (Index i = shard; i < assertions; i += shards) {
      // Every concept comes at least once. Concept c is in community c mod 64, as are most of its
      // neighbours.
      const auto member_of = [&](Index community) {
        return power_law(random, members) * communities + community;
      };
      const Index start =
          i < members * communities ? i : member_of(static_cast<Index>(random.below(communities)));
      const Index community = random.uniform() < 0.85
                                  ? start % communities
                                  : static_cast<Index>(random.below(communities));
      const Index end = random.uniform() < hub_share ? 0 : member_of(community);
      file.print("c{}{}\tR{}\tc{}{}\n", start, padding, power_law(random, relations), end, padding);
    }
  }
}
