#include "learning/change.hpp"

#include <algorithm>

namespace blendspace::learning {
namespace {

/// With more of the edges changed, the rules of the unchanged concepts would be stale too.
constexpr double most_changed_share = 0.02;
/// Every rank holds all stretches.
constexpr Index most_stretches = 4'000'000;

}  // namespace

std::optional<GraphChange> GraphChange::between(
    const Base& base, const graph::Graph& earlier_graph, const predict::Rules& earlier_rules,
    const graph::Graph& graph, std::optional<std::span<const Index>> earlier_rows) {
  std::vector<Stretch> own;
  for (Index owned = base.owners.begin(); owned < base.owners.end(); ++owned) {
    const Index earlier = earlier_rows ? (*earlier_rows)[owned - base.owners.begin()] : owned;
    if (earlier < 0) continue;
    if (own.empty() || own.back().first + own.back().length != owned ||
        own.back().earlier_first + own.back().length != earlier)
      own.push_back({static_cast<Concept>(owned), static_cast<Concept>(earlier), 0});
    ++own.back().length;
  }
  if (base.comm.sum(std::ssize(own)) > most_stretches) return {};

  GraphChange change;
  change.graph_ = &graph;
  change.earlier_graph_ = &earlier_graph;
  change.earlier_rules_ = &earlier_rules;
  change.stretches_ = base.comm.all_gather(own);
  Index changed = 0;
  base.comm.agree([&] {
    for (Index owned = base.owners.begin(); owned < base.owners.end(); ++owned)
      changed += change.changed_edges(static_cast<Concept>(owned));
  });
  if (base.comm.sum<double>(changed) > most_changed_share * static_cast<double>(graph.edges()))
    return {};
  return change;
}

Concept GraphChange::earlier_number(Concept concept_id) const {
  const auto after = std::ranges::upper_bound(stretches_, concept_id, {}, &Stretch::first);
  if (after == stretches_.begin() || concept_id - after[-1].first >= after[-1].length)
    return no_concept;
  return after[-1].earlier_first + (concept_id - after[-1].first);
}

Concept GraphChange::present_number(Concept earlier) const {
  const auto after = std::ranges::upper_bound(stretches_, earlier, {}, &Stretch::earlier_first);
  if (after == stretches_.begin() || earlier - after[-1].earlier_first >= after[-1].length)
    return no_concept;
  return after[-1].first + (earlier - after[-1].earlier_first);
}

bool GraphChange::is_new(Triple triple) const {
  return !earlier_graph_->has(
      {earlier_number(triple.start), triple.relation, earlier_number(triple.end)});
}

Index GraphChange::changed_edges(Concept concept_id) const {
  std::vector<graph::Edge> earlier;
  Index gone = 0;
  earlier_graph_->for_each_edge(earlier_number(concept_id), [&](graph::Edge edge) {
    edge.end = present_number(edge.end);
    if (edge.end == no_concept) {
      ++gone;
    } else {
      earlier.push_back(edge);
    }
  });
  Index kept = 0;
  auto next = earlier.begin();
  graph_->for_each_edge(concept_id, [&](const graph::Edge& edge) {
    const auto key = [](const graph::Edge& each) { return std::pair(each.slot, each.end); };
    while (next != earlier.end() && key(*next) < key(edge)) ++next;
    if (next != earlier.end() && key(*next) == key(edge) && next->weight == edge.weight) ++kept;
  });
  return gone + (std::ssize(earlier) - kept) + (graph_->degree(concept_id) - kept);
}

}  // namespace blendspace::learning
