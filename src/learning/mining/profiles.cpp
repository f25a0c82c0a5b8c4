#include <algorithm>
#include <cmath>
#include <map>

#include "core/best.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "core/strings.hpp"
#include "learning/mining/holders.hpp"
#include "learning/mining/mining.hpp"
#include "model/schema.hpp"

namespace blendspace::learning {
namespace {

using predict::Profile;

constexpr Index holders_read_for_hints = 2000;

void find_busiest(const Base& base, const graph::Graph& graph, const HolderLists& holders,
                  Slot slot, Profile& profile) {
  Best own(std::ssize(profile.busiest));
  for (const Concept holder : holders.own(slot))
    own.offer(holder, static_cast<double>(graph.run(holder, slot).ends.size()));
  Best all(std::ssize(profile.busiest));
  for (const auto& [holder, edges] : base.comm.all_gather(own.take())) all.offer(holder, edges);
  profile.busiest.fill(no_concept);
  std::ranges::transform(all.take(), profile.busiest.begin(), &Scored::item);
}

void find_hints(const graph::Graph& graph, const HolderLists& holders, Slot slot,
                Profile& profile) {
  const std::vector<Concept> sample = holders.sample(slot, holders_read_for_hints);
  std::map<Slot, Index> both;
  for (const Concept holder : sample)
    graph.for_each_run(holder, [&](const graph::Run& run) { ++both[run.slot]; });
  both.erase(slot);
  Best best(std::ssize(profile.hints));
  for (auto& [other, count] : both) {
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

void mine_profiles(parallel::ArraySink& sink, const Base& base, const graph::Graph& graph) {
  const HolderLists holders(base, graph);
  std::vector<Profile> profiles(model::slot_count(graph.codes.stated));
  for (Slot slot = model::first_feature_slot; slot < profiles.size(); ++slot) {
    Profile& profile = profiles[slot];
    const std::string& relation = base.relations[relation_of(slot)];
    profile.edges = holders.edges(slot);
    profile.holders = holders.holders(slot);
    profile.opposes = base.recipe.learning.joins_opposites(relation) ? 1 : 0;
    if (profile.opposes != 0 && is_forwards(slot))
      log::note(relation +
                " is taken to join opposites; --opposites names other relations, or none");
    find_busiest(base, graph, holders, slot, profile);
    find_hints(graph, holders, slot, profile);
  }
  parallel::write_structs<std::uint64_t>(sink, model::schema::learned::profiles, profiles, true);
}

}  // namespace blendspace::learning
