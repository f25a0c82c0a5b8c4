#pragma once

#include <functional>
#include <vector>

#include "curation/duplicates/comparer.hpp"

namespace blendspace::curation {

/// How much two entries for one thing say alike: hardly anything, some of it, or most.
inline constexpr int overlap_count = 3;

struct PairExample {
  static constexpr int real = -1;

  /// Orders the examples of all ranks.
  std::uint64_t key;
  /// That of a planted pair, or `real`.
  int overlap;
  PairComparison compared;
};

struct PairExamples {
  std::vector<PairExample> all;
  /// The share of the entries whose real candidates are among them, and how many those are.
  double sampled_share;
  double sampled_entries;
};

/// Collective. A bounded sample of the real candidates, and of planted duplicates, on every rank.
/// To plant one, an entry's traits are divided between two, and the second gets a name of its own.
/// That needs no copy of the graph.
PairExamples pair_examples(parallel::Comm comm, const Entries& entries, EntryComparer& comparer,
                           std::uint64_t seed, const std::function<void()>& pause);

/// So many entries are a unit of work.
inline constexpr Index entries_together = 64;

}  // namespace blendspace::curation
