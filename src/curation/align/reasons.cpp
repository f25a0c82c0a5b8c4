#include "curation/align/reasons.hpp"

#include <map>

#include "curation/choices.hpp"
#include "query/predict/predict.hpp"

namespace blendspace::curation {
namespace {

constexpr std::array part_names{"neighbours", "relations", "embeddings", "names", "text"};
constexpr std::size_t most_shown_neighbours = 3;

std::vector<Ground> linked_neighbours(const query::Session& session, const SeedLinks& seeds,
                                      const AlignedSource& left, Item one,
                                      const AlignedSource& right, Item other) {
  std::map<Item, Slot> theirs;
  right.for_each_assertion(other, [&](Slot slot, Item end) { theirs.try_emplace(end, slot); });
  // By the degree of the neighbour, since a rare one says the most.
  std::map<std::pair<std::uint32_t, Item>, std::array<Triple, 2>> shared;
  left.for_each_assertion(one, [&](Slot slot, Item end) {
    const Index place = left.place_of(end);
    for (const Index partner : place < 0 ? std::vector<Index>() : seeds.partners(place)) {
      if (const auto met = theirs.find(right.item(partner)); met != theirs.end())
        shared.try_emplace(
            {left.degree(end), end},
            std::array{triple_of(one, slot, end), triple_of(other, met->second, met->first)});
    }
  });
  std::vector<Ground> grounds;
  for (const auto& [rarity, triples] : shared) {
    if (grounds.size() == 2 * most_shown_neighbours) break;
    for (const Triple& triple : triples) grounds.push_back(ground_of(session, triple));
  }
  return grounds;
}

}  // namespace

MatchParts parts_of(const MatchFeatures& features, const MatchWeights& weights) {
  const auto part = [&](std::initializer_list<float MatchFeatures::*> members) {
    MatchFeatures own{.intercept = 0};
    for (const auto member : members) own.*member = features.*member;
    return static_cast<float>(weighted_sum(weights.of_features, numbers_of(own)));
  };
  using F = MatchFeatures;
  return {part({&F::overlap, &F::rare_overlap, &F::rare_overlap_root, &F::shared, &F::alike,
                &F::exclusive, &F::sole, &F::left_only, &F::right_only, &F::gain}),
          part({&F::relations, &F::degree_gap}), part({&F::embedding, &F::embedding_gap}),
          part({&F::spelling, &F::spelling_gap, &F::same_spelling}),
          part({&F::text, &F::text_gap})};
}

std::vector<Reason> reasons_for_match(const query::Session& session, const SeedLinks& seeds,
                                      const AlignedSource& left, Index left_place,
                                      const AlignedSource& right, Index right_place,
                                      const MatchParts& parts) {
  std::vector<Reason> reasons{{part_names[0],
                               parts[0],
                               {},
                               linked_neighbours(session, seeds, left, left.item(left_place), right,
                                                 right.item(right_place))}};
  for (std::size_t p = 1; p < parts.size(); ++p) {
    if (parts[p] != 0) reasons.push_back({part_names[p], parts[p]});
  }
  std::ranges::stable_sort(reasons, std::greater(), &Reason::contribution);
  return reasons;
}

}  // namespace blendspace::curation
