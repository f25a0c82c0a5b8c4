// Writes a seeded power-law knowledge graph with planted communities, as TSV shards. With rules, it
// holds some of their consequences out, in FOLDER-test.tsv.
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

constexpr Index shards = 16;

/// The chance of position i falls as i to the power −2/3.
Index power_law(Random& random, Index count) {
  const double u = random.uniform();
  return static_cast<Index>(u * u * u * static_cast<double>(count));
}

/// Of all assertions, this share belong to the rules.
constexpr double share_of_rules = 0.05;
constexpr double rule_confidence = 0.8;
constexpr Index held_out_of_rule = 200;
constexpr Index starts_per_middle = 4;

/// Rule r says: A HeadR C, if A FirstR B and B SecondR C. Where it is wrong, A has another C.
void plant_rules(const std::string& folder, Index rules, Index assertions, Index concepts,
                 std::uint64_t seed, const std::string& padding) {
  auto file = fmt::output_file(folder + "/rules.tsv");
  auto test = fmt::output_file(folder + "-test.tsv");
  const Index middles =
      std::min(concepts / starts_per_middle, assertions / rules / (2 * starts_per_middle + 1));
  for (Index rule = 0; rule < rules; ++rule) {
    Random random(blendspace::mix(~seed, rule));
    const auto print = [&](fmt::ostream& to, Index start, const char* step, Index end) {
      to.print("c{}{}\t{}{}\tc{}{}\n", start, padding, step, rule, end, padding);
    };
    const auto any = [&] { return static_cast<Index>(random.below(concepts)); };
    // No concept is a start twice, nor a middle.
    const Index shift = any();
    const auto distinct = [&](Index i) {
      return (shift + static_cast<Index>(blendspace::scattered(i, concepts))) % concepts;
    };
    for (Index m = 0, held_out = 0; m < middles; ++m) {
      const Index middle = distinct(concepts - 1 - m);
      const Index end = any();
      print(file, middle, "Second", end);
      for (Index s = 0; s < starts_per_middle; ++s) {
        const Index start = distinct(m * starts_per_middle + s);
        print(file, start, "First", middle);
        const bool is_right = random.uniform() < rule_confidence;
        const bool is_held_out =
            is_right && s == 0 && held_out < std::min(held_out_of_rule, middles / 10);
        held_out += is_held_out ? 1 : 0;
        print(is_held_out ? test : file, start, "Head", is_right ? end : any());
      }
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 4) {
    fmt::print(stderr,
               "usage: generate FOLDER ASSERTIONS CONCEPTS [SEED [HUB_SHARE [LABEL_PADDING "
               "[RELATIONS [RULES]]]]]\n");
    return 2;
  }
  const auto number = [&](int i, double otherwise) {
    return i < argc ? blendspace::parse_number(argv[i]).value() : otherwise;
  };
  const auto rules = static_cast<Index>(number(8, 0));
  const Index of_rules = rules > 0 ? static_cast<Index>(share_of_rules * number(2, 0)) : 0;
  const Index assertions = static_cast<Index>(number(2, 0)) - of_rules;
  // Each rule has three of its own.
  const Index relations = static_cast<Index>(number(7, 32)) - 3 * rules;
  const Index members = std::max<Index>(1, static_cast<Index>(number(3, 0)) / communities);
  const double hub_share = number(5, 0);
  const std::string padding(static_cast<std::size_t>(number(6, 0)), 'x');
  std::filesystem::create_directories(argv[1]);
  if (rules > 0)
    plant_rules(argv[1], rules, of_rules, members * communities,
                static_cast<std::uint64_t>(number(4, 1)), padding);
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
