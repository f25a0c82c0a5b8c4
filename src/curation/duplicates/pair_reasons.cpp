#include "curation/duplicates/pair_reasons.hpp"

#include <algorithm>
#include <map>

#include "query/predict/predict.hpp"

namespace blendspace::curation {
namespace {

constexpr Index most_looked_at = 2000;
constexpr std::size_t most_shown_pairs = 3;

/// Assertions of the two entries that go together, with the rarest end first.
using PairedAssertions = std::map<std::pair<Index, Concept>, std::array<Triple, 2>>;

struct Parallels {
  Parallels(const Entries& entries, EntryId left, EntryId right) {
    std::vector<std::uint32_t> room;
    for (const Trait trait : entries.traits(right, most_looked_at)) {
      const auto note = [&](PairedAssertions& pairs, Trait of_left) {
        pairs.try_emplace(
            {entries.holder_count(trait.end), trait.end},
            std::array{entries.assertion(left, of_left), entries.assertion(right, trait)});
      };
      const std::span<const Concept> ends = entries.ends(left, trait.group);
      if (std::ranges::binary_search(ends, trait.end)) {
        note(shared, trait);
      } else if (const auto groups = entries.groups(left, trait.end, room); !groups.empty()) {
        note(same_end, {groups.front(), trait.end});
      } else if (ends.size() == 1 && entries.ends(right, trait.group).size() == 1) {
        note(differing, {trait.group, ends.front()});
      }
    }
  }

  PairedAssertions shared;
  PairedAssertions same_end;
  PairedAssertions differing;
};

std::vector<Ground> grounds_of(const query::Session& session, const PairedAssertions& pairs) {
  std::vector<Ground> grounds;
  for (const auto& [rarity, triples] : pairs) {
    if (grounds.size() == 2 * most_shown_pairs) break;
    for (const Triple& triple : triples) grounds.push_back(ground_of(session, triple));
  }
  return grounds;
}

}  // namespace

std::vector<Reason> reasons_for_pair(const query::Session& session, const Entries& entries,
                                     const PairJudge& judge,
                                     const std::array<PairComparison, 2>& both_ways) {
  const EntryId left = both_ways[1].other;
  const EntryId right = both_ways[0].other;
  const auto log_odds_with = [&](auto change) {
    double sum = 0;
    for (PairComparison each : both_ways) {
      change(each.features);
      sum += judge.log_odds(each);
    }
    return sum / 2;
  };
  const double whole = log_odds_with([](PairFeatures& /*features*/) {});
  const Parallels parallels(entries, left, right);
  std::vector<Reason> reasons;
  const auto add = [&](const char* kind, auto change, std::vector<Ground> grounds) {
    reasons.push_back({kind, whole - log_odds_with(change), {}, std::move(grounds)});
  };
  std::vector<Ground> in_common = grounds_of(session, parallels.shared);
  std::ranges::move(grounds_of(session, parallels.same_end), std::back_inserter(in_common));
  add(
      "shared",
      [&](PairFeatures& features) {
        features.traits = features.ends = {};

        features.gaps = {};
      },
      std::move(in_common));
  add(
      "differences", [&](PairFeatures& features) { features.groups.conflicts = 0; },
      grounds_of(session, parallels.differing));
  if (const Kinship kinship = both_ways[0].kinship(); kinship != Kinship::unlike)
    add("names", [](PairFeatures& features) { features.names = {1}; },
        {{entries.label(left),
          kinship == Kinship::respelt ? "(is spelt like)" : "(shares a whole name with)",
          entries.label(right), false}});
  double rest = whole;
  for (const Reason& reason : reasons) rest -= reason.contribution;
  std::ranges::stable_sort(reasons, std::greater(), &Reason::contribution);
  reasons.push_back({"counts", rest});
  return reasons;
}

}  // namespace blendspace::curation
