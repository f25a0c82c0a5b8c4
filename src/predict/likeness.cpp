#include "predict/likeness.hpp"

#include <algorithm>

namespace blendspace::predict {
namespace {

/// A concept has this many analogues for each of its edges, up to a limit.
constexpr Index analogues_per_edge = 8;
constexpr Index most_analogues = 40;

/// This bounds the work for a hub.
constexpr std::size_t most_shares_counted = 200'000;

}  // namespace

void LikenessFinder::add_up_shared_edges(Concept own, std::size_t commonest, Concept avoided) {
  std::size_t work = 0;
  graph_.for_each_run(own, [&](const graph::Run& run) {
    for (const Concept neighbour : run.ends) {
      if (++work > most_shares_counted) return;
      const std::span<const Concept> sharing = graph_.run(neighbour, mirror(run.slot)).ends;
      if (sharing.size() > commonest || neighbour == avoided) continue;
      work += sharing.size();
      const float rarity = 1 / std::log1p(static_cast<float>(sharing.size()));
      for (const Concept other : sharing) shared_.add(other, rarity);
    }
  });
}

std::vector<Scored> LikenessFinder::analogues_of(Concept own, Slot having, std::size_t commonest) {
  Best best(std::min(most_analogues, analogues_per_edge * std::max<Index>(1, graph_.degree(own))));
  for_each_alike(own, commonest, no_concept, [&](Concept other, float likeness) {
    if (best.admits(likeness) && (having == no_slot || !graph_.run(other, having).ends.empty()))
      best.offer(other, likeness);
  });
  return best.take();
}

}  // namespace blendspace::predict
