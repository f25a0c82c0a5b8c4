#include "curation/duplicates/examples.hpp"

#include <algorithm>
#include <cmath>

#include "parallel/partition.hpp"
#include "parallel/share_out.hpp"

namespace blendspace::curation {
namespace {

constexpr double most_sampled_entries = 20'000;
constexpr double most_plantings_of_one = 200;

/// Duplicates whose names are unlike show only where much is said of them, so those are planted by
/// degree, up to a limit. Those with kindred names show anywhere.
struct Sort {
  double plantings;
  Index fully_planted_degree;
};
constexpr std::array<Sort, 2> sorts{{{16'000, 20}, {8'000, 3}}};

/// For each overlap, the range of the share that goes to both, and of the smaller side's share of
/// the rest.
struct Ranges {
  std::pair<double, double> both;
  std::pair<double, double> smaller;
};
constexpr std::array<Ranges, overlap_count> ranges{
    {{{0, 0.1}, {0.05, 0.5}}, {{0.08, 0.35}, {0.3, 0.5}}, {{0.35, 1.1}, {0, 0.5}}}};

/// For each sort.
std::array<Index, 2> planting_weights(const Entries& entries, EntryId entry) {
  const Index degree = entries.degree(entry);
  const bool has_name = degree > 1 && EntryName(entries.name(entry)).exists();
  return {std::min(sorts[0].fully_planted_degree, degree) - 1,
          has_name ? std::min(sorts[1].fully_planted_degree, degree) - 1 : 0};
}

void plant(const Entries& entries, EntryComparer& comparer, EntryId entry, bool are_kin,
           std::uint64_t key, std::vector<PairExample>& examples) {
  Random random(key);
  const auto within = [&](std::pair<double, double> range) {
    return std::min(1.0, std::lerp(range.first, range.second, random.uniform()));
  };
  const auto overlap = static_cast<int>(random.below(overlap_count));
  const double both = within(ranges.at(overlap).both);
  const Division division{random.next(), (1 - both) * within(ranges.at(overlap).smaller), both,
                          random.below(3) == 0};
  const EntryName name = comparer.whole(entry).name;
  const EntryName stranger =
      comparer.whole(static_cast<EntryId>(random.below(entries.count()))).name;
  const auto kinship = !are_kin               ? Kinship::unlike
                       : random.below(2) == 0 ? Kinship::respelt
                                              : Kinship::contained;
  const std::array sides{Subject{entry, name.varied(kinship, stranger, random), &division, 0},
                         Subject{entry, name, &division, 1}};
  for (const int side : {0, 1}) {
    if (const auto compared = comparer.with_other_side(sides.at(side), sides.at(1 - side)))
      examples.push_back({mix(key, side), overlap, *compared});
  }
}

}  // namespace

PairExamples pair_examples(parallel::Comm comm, const Entries& entries, EntryComparer& comparer,
                           std::uint64_t seed, const std::function<void()>& pause) {
  Index count = 0;
  std::array<Index, 2> sums{};
  const auto share = parallel::Partition::even(comm, entries.count());
  comm.agree([&] {
    for (auto entry = static_cast<EntryId>(share.begin()); entry < share.end(); ++entry) {
      if (!entries.is_compared(entry)) continue;
      ++count;
      std::ranges::transform(sums, planting_weights(entries, entry), sums.begin(), std::plus());
    }
  });
  comm.reduce_in_place(sums);
  const auto compared = static_cast<double>(comm.sum(count));
  const double sampled_share = std::min(1.0, most_sampled_entries / std::max(1.0, compared));
  std::array<double, 2> per_weight{};
  for (std::size_t s = 0; s < sorts.size(); ++s)
    per_weight[s] =
        std::min(sorts[s].plantings / static_cast<double>(std::max<Index>(1, sums[s])),
                 most_plantings_of_one / static_cast<double>(sorts[s].fully_planted_degree));
  std::vector<PairExample> own;
  const auto describe = [&](Index unit) {
    const Index end = std::min<Index>(entries.count(), (unit + 1) * entries_together);
    for (auto entry = static_cast<EntryId>(unit * entries_together); entry < end; ++entry) {
      if (!entries.is_compared(entry)) continue;
      Random random(mix(seed, entry));
      if (random.uniform() < sampled_share) {
        for (const PairComparison& each : comparer.candidates(comparer.whole(entry)))
          own.push_back({std::uint64_t{entry} << 32 | each.other, PairExample::real, each});
      }
      const std::array weights = planting_weights(entries, entry);
      for (std::size_t s = 0; s < sorts.size(); ++s) {
        const auto plantings =
            static_cast<Index>(per_weight[s] * static_cast<double>(weights[s]) + random.uniform());
        for (Index p = 0; p < plantings; ++p)
          plant(entries, comparer, entry, s > 0, random.next(), own);
      }
    }
  };
  parallel::share_out(comm, "learning what duplicates look like",
                      (entries.count() + entries_together - 1) / entries_together, describe,
                      [&](Index /*done*/) { pause(); });
  PairExamples found{comm.all_gather(own), sampled_share, sampled_share * compared};
  std::ranges::sort(found.all, {}, &PairExample::key);
  return found;
}

}  // namespace blendspace::curation
