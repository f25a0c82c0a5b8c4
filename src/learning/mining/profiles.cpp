#include <algorithm>
#include <array>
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

using learned::Profile;

constexpr Index holders_read_for_hints = 2000;

void find_busiest(const Base& base, const learned::Graph& graph, const Holders& holders, Step step,
                  Profile& profile) {
  Best own(std::ssize(profile.busiest));
  for (const Concept holder : holders.own(step))
    own.offer(holder, static_cast<double>(graph.run(holder, step).ends.size()));
  Best all(std::ssize(profile.busiest));
  for (const auto& [holder, edges] : base.comm.all_gather(own.take())) all.offer(holder, edges);
  profile.busiest.fill(learned::no_concept);
  std::ranges::transform(all.take(), profile.busiest.begin(), &Scored::item);
}

void find_hints(const learned::Graph& graph, const Holders& holders, Step step, Profile& profile) {
  const std::vector<Concept> sample = holders.sample(step, holders_read_for_hints);
  std::map<Step, Index> both;
  for (const Concept holder : sample)
    graph.for_each_run(holder, [&](const learned::Run& run) { ++both[run.step]; });
  both.erase(step);
  Best best(std::ssize(profile.hints));
  for (auto& [other, count] : both) {
    count = std::min(holders.holders(other), count * holders.holders(step) / std::ssize(sample));
    const auto share =
        static_cast<double>(count) / (static_cast<double>(holders.holders(other)) + learned::doubt);
    best.offer(other, share * std::sqrt(count));
  }
  std::vector<Scored> kept = best.take();
  std::ranges::sort(kept, {}, &Scored::item);
  profile.hints.fill({learned::no_step, 0, 0});
  std::ranges::transform(kept, profile.hints.begin(), [&](const Scored& hint) {
    const auto other = static_cast<Step>(hint.item);
    return Profile::Hint{other, static_cast<std::uint64_t>(holders.holders(other)),
                         static_cast<std::uint64_t>(both[other])};
  });
}

}  // namespace

void mine_profiles(parallel::ArraySink& sink, const Base& base, const learned::Graph& graph) {
  const Holders holders(base, graph);
  std::vector<Profile> profiles(learned::forwards(graph.codes.stated));
  for (Step step = 0; step < profiles.size(); ++step) {
    Profile& profile = profiles[step];
    const std::string& relation = base.relations[learned::relation_of(step)];
    profile.edges = holders.edges(step);
    profile.holders = holders.holders(step);
    profile.opposes = base.recipe.learning.joins_opposites(relation) ? 1 : 0;
    if (profile.opposes != 0 && learned::is_forwards(step))
      log::note(relation +
                " is taken to join opposites; --opposites names other relations, or none");
    find_busiest(base, graph, holders, step, profile);
    find_hints(graph, holders, step, profile);
  }
  write_structs<std::uint64_t>(sink, model::schema::learned::profiles, profiles, true);
}

}  // namespace blendspace::learning
