#include "core/log.hpp"
#include "learning/mining/mining.hpp"
#include "model/schema.hpp"
#include "predict/likeness.hpp"

namespace blendspace::learning {

void mine_analogues(parallel::ArraySink& sink, const Base& base, const graph::Graph& graph) {
  predict::LikenessFinder finder(graph);
  Progress progress("finding analogues");
  Buffer<std::uint64_t> starts{0};
  Buffer<Concept> analogues;
  Buffer<float> likenesses;
  for (Index i = 0; i < base.owners.size(); ++i) {
    for (const auto& [other, likeness] : finder.analogues_of(base.owners.begin() + i)) {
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
