#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>
#include <span>

#include "graph/arrays.hpp"

namespace blendspace::graph {

/// A concept with more edges is a *hub*. No question goes through all of a hub's edges.
inline constexpr std::uint32_t most_followed_edges = 20'000;

/// The edges that leave one concept by one slot.
struct Run {
  Slot slot = no_slot;
  /// Among all runs and all edges of the graph; -1 for a run that does not exist.
  Index number = -1;
  Index first_edge = 0;
  /// Ascending.
  std::span<const Concept> ends;

  /// Without branches, which could not be foreseen.
  bool has(Index end) const {
    if (ends.empty()) return false;
    const Concept* low = ends.data();
    for (std::size_t size = ends.size(); size > 1; size -= size / 2)
      low = low[size / 2] <= end ? low + size / 2 : low;
    return *low == end;
  }
};

/// Every assertion, as an edge from each of its two concepts. It is immutable, so any thread may
/// ask. A stretch of the file is checked for damage when one of its concepts is first asked about.
class Graph {
 public:
  Graph(const model::Datasets& stored, RelationCodes relation_codes);

  Concept concepts() const { return static_cast<Concept>(degrees_.size()); }
  Index edges() const { return std::ssize(ends_); }
  /// The number of a concept's edges, of any kind.
  std::uint32_t degree(Concept concept_id) const {
    if (!has_degrees_[concept_id / stretch].load(std::memory_order_acquire))
      check_degrees(concept_id / stretch);
    return degrees_[concept_id];
  }
  bool is_hub(Concept concept_id) const { return degree(concept_id) > most_followed_edges; }
  /// The edges of all concepts before this one, which may be the count of them.
  Index edges_before(Index concept_id) const {
    return concept_id < concepts() ? static_cast<Index>(first_edges_[runs_of(concept_id).first])
                                   : edges();
  }
  /// The first concept with at least so many edges before it, or the count of them.
  Concept concept_from_edge(Index edge) const;
  /// The number of the sources' assertions that name it.
  Index stated_degree(Index concept_id) const;
  bool is_stated(Index concept_id) const {
    const auto [first, end] = runs_of(concept_id);
    return first < end && relation_of(slots_[first]) < codes.stated;
  }

  /// The numbers of a concept's runs, which ascend by slot. Any other item of a model has none.
  struct RunNumbers {
    Index first = 0;
    Index end = 0;
  };
  RunNumbers runs_of(Index from) const {
    if (from < 0 || from >= concepts()) return {};
    if (!is_checked_[from / stretch].load(std::memory_order_acquire)) check(from / stretch);
    return {static_cast<Index>(first_runs_[from]), static_cast<Index>(first_runs_[from + 1])};
  }
  /// These two have the processor fetch what `runs_of` reads, and then the runs themselves.
  void prefetch(Concept from) const { __builtin_prefetch(&first_runs_[from]); }
  void prefetch_runs(Concept from) const {
    const Index first = runs_of(from).first;
    __builtin_prefetch(slots_.data() + first);
    __builtin_prefetch(first_edges_.data() + first);
  }
  Slot slot_at(Index run) const { return slots_[run]; }
  Run run_at(Index number) const {
    const std::uint64_t first = first_edges_[number];
    return {slots_[number],
            number,
            static_cast<Index>(first),
            {ends_.data() + first, first_edges_[number + 1] - first}};
  }
  Run run(Index from, Slot slot) const {
    const auto [first, end] = runs_of(from);
    const Index found =
        std::lower_bound(slots_.data() + first, slots_.data() + end, slot) - slots_.data();
    return found != end && slots_[found] == slot ? run_at(found) : Run{slot};
  }
  template <class Visit>
  void for_each_run(Index from, Visit visit) const {
    for (auto [number, end] = runs_of(from); number < end; ++number) visit(run_at(number));
  }
  /// Those of the sources' assertions, without denials and derived links.
  template <class Visit>
  void for_each_stated_run(Index from, Visit visit) const {
    for (auto [number, end] = runs_of(from);
         number < end && relation_of(slots_[number]) < codes.stated; ++number)
      visit(run_at(number));
  }
  template <class Visit>
  void for_each_edge(Index from, Visit visit) const {
    for_each_run(from, [&](const Run& run) {
      const Index end = run.first_edge + std::ssize(run.ends);
      weights_.check(run.first_edge, end);
      for (Index e = run.first_edge; e < end; ++e)
        visit(Edge{run.slot, ends_[e], weights_[e], strengths_[e], sources_[e]});
    });
  }

  bool has(Triple triple) const {
    return run(triple.start, forwards(triple.relation)).has(triple.end);
  }
  /// Asserted, denied or unknown. The graph lacks what is only doubted.
  model::Finding finding(Triple triple) const;
  Concept end_of(Index edge) const {
    ends_.check(edge, edge + 1);
    return ends_[edge];
  }
  /// Of an edge of a run.
  float strength(Index edge) const { return strengths_[edge]; }
  SourceBits sources(Index edge) const { return sources_[edge]; }
  const SourceShares& source_shares(Concept concept_id) const {
    source_shares_.check(concept_id, Index{concept_id} + 1);
    return source_shares_[concept_id];
  }

  const RelationCodes codes;

 private:
  /// So many concepts are checked together.
  static constexpr Index stretch = 256;
  void check(Index stretch_number) const;
  /// Apart, since a walk asks for the degrees of many concepts that it does not visit.
  void check_degrees(Index stretch_number) const;

  model::Mapped<std::uint64_t> first_runs_;
  model::Mapped<Slot> slots_;
  model::Mapped<std::uint64_t> first_edges_;
  model::Mapped<Concept> ends_;
  model::Mapped<float> weights_;
  model::Mapped<float> strengths_;
  model::Mapped<SourceBits> sources_;
  model::Mapped<std::uint32_t> degrees_;
  model::Mapped<SourceShares, std::uint8_t> source_shares_;
  std::unique_ptr<std::atomic<bool>[]> is_checked_;
  std::unique_ptr<std::atomic<bool>[]> has_degrees_;
};

}  // namespace blendspace::graph
