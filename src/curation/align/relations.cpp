#include <cmath>
#include <map>

#include "core/sorted.hpp"
#include "curation/align/neighbourhoods.hpp"

namespace blendspace::curation {
namespace {

constexpr float confident = 0.5F;
constexpr float least_fit = 0.02F;

struct Cooccurrence {
  model::Slot left;
  model::Slot right;
  Index count;
};

}  // namespace

RelationAlignment::RelationAlignment(parallel::Comm comm, const AlignedSource& left,
                                     const AlignedSource& right, std::span<const Beliefs> own,
                                     std::span<const Beliefs> near) {
  std::map<std::pair<model::Slot, model::Slot>, Index> counts;
  std::vector<std::pair<Item, Slot>> across;
  for (Index place = left.owners.begin(); place < left.owners.end(); ++place) {
    // A relation that both sources name alike starts out as its own counterpart.
    for (const AlignedSource::OwnedEdge& owned : left.owned_edges(place))
      counts.try_emplace({owned.slot, owned.slot}, 0);
    const Belief& match = own[place - left.owners.begin()][0];
    if (match.chance < confident) continue;
    across.clear();
    right.for_each_assertion(right.item(match.right),
                             [&](Slot slot, Item other) { across.emplace_back(other, slot); });
    std::ranges::sort(across);
    for (const AlignedSource::OwnedEdge& owned : left.owned_edges(place)) {
      const Belief& of_neighbour = near[owned.neighbour][0];
      if (of_neighbour.chance < confident) continue;
      for (const auto& [other, slot] :
           with_key(across, right.item(of_neighbour.right), &std::pair<Item, Slot>::first))
        ++counts[{owned.slot, slot}];
    }
  }

  // There are no more of these than pairs of relations.
  std::vector<Cooccurrence> mine;
  mine.reserve(counts.size());
  for (const auto& [slots, count] : std::exchange(counts, {}))
    mine.push_back({slots.first, slots.second, count});
  for (const Cooccurrence& each : comm.all_gather(mine))
    counts[{each.left, each.right}] += each.count;
  std::map<model::Slot, double> of_left;
  std::map<model::Slot, double> of_right;
  for (auto& [slots, count] : counts) {
    if (slots.first == slots.second) ++count;
    of_left[slots.first] += static_cast<double>(count);
    of_right[slots.second] += static_cast<double>(count);
  }
  for (const auto& [slots, count] : counts) {
    const auto share =
        static_cast<float>(static_cast<double>(count) /
                           std::sqrt((of_left[slots.first] + 1) * (of_right[slots.second] + 1)));
    by_slot_.resize(slots.first + 1);
    if (share >= least_fit) by_slot_[slots.first].push_back({slots.second, std::sqrt(share)});
  }
}

}  // namespace blendspace::curation
