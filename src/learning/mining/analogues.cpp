#include <algorithm>
#include <cmath>

#include "core/best.hpp"
#include "core/log.hpp"
#include "graph/places.hpp"
#include "learning/mining/mining.hpp"
#include "model/schema.hpp"

namespace blendspace::learning {
namespace {

/// A concept keeps this many analogues for each of its edges, up to a limit.
constexpr Index analogues_per_edge = 8;
constexpr Index most_analogues = 40;
/// An edge that more concepts share than this is not followed.
constexpr std::size_t commonest_shared_edge = 600;
/// This bounds the work for a hub.
constexpr std::size_t most_shares_counted = 200'000;

/// Likeness is a cosine over edges, in which one that n concepts share counts 1 / log(1 + n).
std::vector<Scored> analogues_of(const learned::Graph& graph, Concept own, learned::Sums& shared) {
  std::size_t work = 0;
  graph.for_each_run(own, [&](const learned::Run& run) {
    for (const Concept neighbour : run.ends) {
      if (work > most_shares_counted) return;
      const std::span<const Concept> sharing =
          graph.run(neighbour, learned::reversed(run.step)).ends;
      if (sharing.size() > commonest_shared_edge) continue;
      work += sharing.size();
      const float rarity = 1 / std::log1p(static_cast<float>(sharing.size()));
      for (const Concept other : sharing) shared.add(other, rarity);
    }
  });
  const auto degree = static_cast<float>(graph.degree(own));
  Best best(std::min(most_analogues, analogues_per_edge * std::max<Index>(1, graph.degree(own))));
  shared.drain([&](Concept other, float sum) {
    // One more edge on each side keeps two concepts with a single edge from being twins.
    if (other != own)
      best.offer(other,
                 sum / std::sqrt((degree + 1) * (static_cast<float>(graph.degree(other)) + 1)));
  });
  return best.take();
}

}  // namespace

void mine_analogues(parallel::ArraySink& sink, const Base& base, const learned::Graph& graph) {
  learned::Sums shared(graph.concepts());
  Progress progress("finding analogues");
  Buffer<std::uint64_t> starts{0};
  Buffer<Concept> analogues;
  Buffer<float> likenesses;
  for (Index i = 0; i < base.owners.size(); ++i) {
    for (const auto& [other, likeness] : analogues_of(graph, base.owners.begin() + i, shared)) {
      analogues.push_back(static_cast<Concept>(other));
      likenesses.push_back(static_cast<float>(likeness));
    }
    starts.push_back(analogues.size());
    progress.update(static_cast<double>(i), static_cast<double>(base.owners.size()));
  }
  sink.write_offsets(model::schema::learned::analogue_starts, starts);
  sink.write(model::schema::learned::analogues, analogues);
  sink.write(model::schema::learned::likenesses, likenesses);
}

}  // namespace blendspace::learning
