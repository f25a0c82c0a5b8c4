#include "core/log.hpp"
#include "learning/mining/by_concept.hpp"
#include "model/schema.hpp"
#include "predict/likeness.hpp"

namespace blendspace::learning {
namespace {

struct Analogue {
  Concept concept_id;
  float likeness;
};

/// Each concept that shares an edge goes through all the others that do.
std::size_t commonest_affordable(const graph::Graph& graph) {
  const auto cost_of = [](const graph::Run& run, Concept /*end*/) {
    const std::size_t sharing = run.ends.size();
    return SizedCost{sharing,
                     sharing <= predict::commonest_shared_edge ? static_cast<double>(sharing) : 0};
  };
  const std::optional<std::size_t> beyond = first_beyond_budget(graph, cost_of, std::less());
  if (!beyond) return predict::commonest_shared_edge;
  log::note(fmt::format("to keep within their budget, analogues go by edges that at most {} share",
                        *beyond));
  return *beyond;
}

}  // namespace

void mine_analogues(parallel::ArraySink& sink, const Mining& mining) {
  std::size_t commonest = 0;
  mining.base.comm.agree([&] { commonest = commonest_affordable(mining.graph); });
  predict::LikenessFinder finder(mining.graph);
  const GraphChange* change = mining.change;
  const Lists<Analogue> found = mine_by_concept<Analogue>(
      mining, "finding analogues", [&](Concept own, Lists<Analogue>& lists) {
        if (change == nullptr || change->has_changed(own)) {
          for (const auto& [other, likeness] : finder.analogues_of(own, no_slot, commonest))
            lists.rows.push_back({static_cast<Concept>(other), static_cast<float>(likeness)});
          return lists.end_list();
        }
        const predict::Analogues kept =
            change->earlier_rules().analogues(change->earlier_number(own));
        for (std::size_t a = 0; a < kept.concepts.size(); ++a) {
          if (const Concept other = change->present_number(kept.concepts[a]); other != no_concept)
            lists.rows.push_back({other, kept.likenesses[a]});
        }
        lists.end_list();
      });
  sink.write_offsets(model::schema::learned::analogue_starts, found.starts());
  const auto write = [&](const char* path, auto member) {
    Buffer<std::remove_cvref_t<decltype(found.rows[0].*member)>> column(found.rows.size());
    std::ranges::transform(found.rows, column.begin(), member);
    sink.write(path, column);
  };
  write(model::schema::learned::analogues, &Analogue::concept_id);
  write(model::schema::learned::likenesses, &Analogue::likeness);
}

}  // namespace blendspace::learning
