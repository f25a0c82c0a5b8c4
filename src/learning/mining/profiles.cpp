#include <algorithm>
#include <cmath>

#include "core/best.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "core/sorted.hpp"
#include "core/strings.hpp"
#include "learning/mining/holders.hpp"
#include "learning/mining/mining.hpp"
#include "model/schema.hpp"
#include "parallel/exchange.hpp"

namespace blendspace::learning {
namespace {

using predict::Profile;

constexpr Index holders_read_for_hints = 2000;

using Holder = Holders::Holder;

/// This rank's busiest holders of each slot.
std::vector<Holder> own_busiest(const Holders& holders, Slot slots) {
  std::vector<Best> best(slots, Best(std::ssize(Profile().busiest)));
  holders.for_each_own(
      [&](const Holder& holder) { best[holder.slot].offer(holder.concept_id, holder.edges); });
  std::vector<Holder> busiest;
  for (Slot slot = 0; slot < slots; ++slot) {
    for (const auto& [holder, edges] : best[slot].take())
      busiest.push_back({slot, static_cast<Concept>(holder), static_cast<std::uint32_t>(edges)});
  }
  return busiest;
}

void find_busiest(std::span<const Holder> candidates, Profile& profile) {
  Best all(std::ssize(profile.busiest));
  for (const Holder& holder : candidates) all.offer(holder.concept_id, holder.edges);
  profile.busiest.fill(no_concept);
  std::ranges::transform(all.take(), profile.busiest.begin(), &Scored::item);
}

void find_hints(const graph::Graph& graph, const Holders& holders, Slot slot,
                std::span<const Holder> sample, Profile& profile) {
  std::vector<Index> both(model::slot_count(graph.codes.all()), 0);
  for (const Holder& holder : sample) {
    for (auto [run, end] = graph.runs_of(holder.concept_id); run < end; ++run)
      ++both[graph.slot_at(run)];
  }
  Best best(std::ssize(profile.hints));
  for (Slot other = 0; other < both.size(); ++other) {
    Index& count = both[other];
    if (count == 0 || other == slot) continue;
    count = std::min(holders.holders(other), count * holders.holders(slot) / std::ssize(sample));
    const auto share = static_cast<double>(count) /
                       (static_cast<double>(holders.holders(other)) + predict::assumed_failures);
    best.offer(other, share * std::sqrt(count));
  }

  std::vector<Scored> kept = best.take();
  std::ranges::sort(kept, {}, &Scored::item);
  profile.hints.fill({no_slot, 0, 0});
  std::ranges::transform(kept, profile.hints.begin(), [&](const Scored& hint) {
    const auto other = static_cast<Slot>(hint.item);
    return Profile::Hint{other, static_cast<std::uint64_t>(holders.holders(other)),
                         static_cast<std::uint64_t>(both[other])};
  });
}

}  // namespace

void mine_profiles(parallel::ArraySink& sink, const Mining& mining) {
  const Base& base = mining.base;
  const Holders holders(base, mining.graph);
  const Slot slots = model::slot_count(mining.graph.codes.stated);
  const auto keepers = parallel::Partition::even(base.comm, slots);
  const auto at_keepers = [&](const std::vector<Holder>& own) {
    Buffer<Holder> arrived = parallel::send_to(
        base.comm, own, [&](const Holder& holder) { return keepers.owner(holder.slot); });
    std::ranges::stable_sort(arrived, {}, &Holder::slot);
    return arrived;
  };
  const Buffer<Holder> busiest = at_keepers(own_busiest(holders, slots));
  const Buffer<Holder> sample =
      at_keepers(holders.sample(mining.change != nullptr ? 0 : holders_read_for_hints));

  std::vector<Profile> profiles(keepers.size());
  base.comm.agree([&] {
    for (auto slot = std::max<Slot>(model::first_feature_slot, keepers.begin());
         slot < keepers.end(); ++slot) {
      Profile& profile = profiles[slot - keepers.begin()];
      profile.edges = holders.edges(slot);
      profile.holders = holders.holders(slot);
      profile.opposes =
          base.recipe.learning.joins_opposites(base.relations[relation_of(slot)]) ? 1 : 0;
      find_busiest(with_key(busiest, slot, &Holder::slot), profile);
      if (mining.change != nullptr) {
        profile.hints = mining.change->earlier_rules().profile(slot).hints;
      } else {
        find_hints(mining.graph, holders, slot, with_key(sample, slot, &Holder::slot), profile);
      }
    }
  });
  for (const std::string& relation : base.relations) {
    if (base.recipe.learning.joins_opposites(relation))
      log::note(relation +
                " is taken to join opposites; --opposites names other relations, or none");
  }
  parallel::write_structs<std::uint64_t>(sink, model::schema::learned::profiles, profiles);
}

}  // namespace blendspace::learning
