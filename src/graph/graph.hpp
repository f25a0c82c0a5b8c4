#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "graph/arrays.hpp"
#include "graph/zeroed_numbers.hpp"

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

/// The edges of the few concepts that a question's own assertions name, in place of their stored
/// ones. New concepts are numbered after the stored ones.
struct Extension {
  /// The position of a concept among `touched`, or -1.
  Index place_of(Index concept_id) const { return Index{places[concept_id]} - 1; }

  Concept concepts;
  /// Ascending.
  std::vector<Concept> touched = {};
  /// For each concept, 1 more than its place.
  ZeroedNumbers places = zeroed_numbers(concepts);
  Arrays arrays = {};
  /// For each of `touched`, whether it is new or has a good part of its edges from here.
  std::vector<bool> is_reshaped = {};
  /// For each run of `arrays`, the number of the stored run that it takes the place of, or -1.
  std::vector<Index> stored_runs = {};
};

/// Every assertion, as an edge from each of its two concepts. It is immutable, so any thread may
/// ask. A stretch of the file is checked for damage when one of its concepts is first asked about.
class Graph {
 public:
  Graph(const model::Datasets& stored, RelationCodes relation_codes);
  /// The extension's runs and edges are numbered after the stored ones. It must outlast the result.
  Graph with(const Extension& extension) const;

  /// Null if it has none.
  const Extension* extension() const { return extension_; }
  /// Whether what was learned of the concept is out of date, or missing, for the extension.
  bool is_reshaped(Concept concept_id) const {
    const Index place = extended_place(concept_id);
    return place >= 0 && extension_->is_reshaped[place];
  }
  Concept stored_concepts() const { return static_cast<Concept>(degrees_.size()); }
  Index stored_runs() const { return std::ssize(slots_); }
  Concept concepts() const {
    return extension_ != nullptr ? extension_->concepts : stored_concepts();
  }
  /// The stored ones.
  Index edges() const { return std::ssize(ends_); }
  /// The number of a concept's edges, of any kind.
  std::uint32_t degree(Concept concept_id) const {
    if (const Index place = extended_place(concept_id); place >= 0) [[unlikely]]
      return extension_->arrays.degrees[place];
    if (!has_degrees_[concept_id / stretch].load(std::memory_order_acquire))
      check_degrees(concept_id / stretch);
    return degrees_[concept_id];
  }
  bool is_hub(Concept concept_id) const { return degree(concept_id) > most_followed_edges; }
  /// The side to leave open, so that a triple is looked at from its end of the lower degree.
  model::Side quicker_side(Triple triple) const {
    return degree(triple.start) <= degree(triple.end) ? model::Side::end : model::Side::start;
  }
  /// The edges of all concepts before this one, which may be the count of them.
  Index edges_before(Index concept_id) const {
    return concept_id < stored_concepts()
               ? static_cast<Index>(first_edges_[runs_of(concept_id).first])
               : edges();
  }
  /// The first concept with at least so many edges before it, or the count of them.
  Concept concept_from_edge(Index edge) const;
  /// The number of the sources' assertions that name it.
  Index stated_degree(Index concept_id) const;
  bool is_stated(Index concept_id) const {
    const auto [first, end] = runs_of(concept_id);
    return first < end && relation_of(slot_at(first)) < codes.stated;
  }

  /// The numbers of a concept's runs, which ascend by slot. Any other item of a model has none.
  struct RunNumbers {
    Index first = 0;
    Index end = 0;
  };
  RunNumbers runs_of(Index from) const {
    if (from < 0 || from >= concepts()) return {};
    if (const Index place = extended_place(from); place >= 0) [[unlikely]]
      return {stored_runs() + static_cast<Index>(extension_->arrays.first_runs[place]),
              stored_runs() + static_cast<Index>(extension_->arrays.first_runs[place + 1])};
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
  Slot slot_at(Index run) const { return *slots_from(run); }
  Run run_at(Index number) const {
    if (number >= stored_runs()) [[unlikely]]
      return extended_run(number);
    const std::uint64_t first = first_edges_[number];
    return {slots_[number],
            number,
            static_cast<Index>(first),
            {ends_.data() + first, first_edges_[number + 1] - first}};
  }
  Run run(Index from, Slot slot) const {
    const auto [first, end] = runs_of(from);
    if (first == end) return {slot};
    const Slot* slots = slots_from(first);
    const Index found = std::lower_bound(slots, slots + (end - first), slot) - slots;
    return first + found != end && slots[found] == slot ? run_at(first + found) : Run{slot};
  }
  template <class Visit>
  void for_each_run(Index from, Visit visit) const {
    for (auto [number, end] = runs_of(from); number < end; ++number) visit(run_at(number));
  }
  /// Those of the sources' assertions, without denials and derived links.
  template <class Visit>
  void for_each_stated_run(Index from, Visit visit) const {
    for (auto [number, end] = runs_of(from);
         number < end && relation_of(slot_at(number)) < codes.stated; ++number)
      visit(run_at(number));
  }
  template <class Visit>
  void for_each_edge(Index from, Visit visit) const {
    for_each_run(from, [&](const Run& run) {
      const float* weights = weights_of(run);
      for (Index i = 0; i < std::ssize(run.ends); ++i)
        visit(Edge{run.slot, run.ends[i], weights[i], strength(run.first_edge + i),
                   sources(run.first_edge + i)});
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
  float strength(Index edge) const {
    return edge < edges() ? strengths_[edge] : extension_->arrays.strengths[edge - edges()];
  }
  /// Of the run's edge to one of its ends.
  float strength_to(const Run& run, Concept end) const {
    return strength(run.first_edge + (std::ranges::lower_bound(run.ends, end) - run.ends.begin()));
  }
  SourceBits sources(Index edge) const {
    return edge < edges() ? sources_[edge] : extension_->arrays.sources[edge - edges()];
  }
  SourceShares source_shares(Concept concept_id) const;

  const RelationCodes codes;

 private:
  /// So many concepts are checked together.
  static constexpr Index stretch = 256;
  void check(Index stretch_number) const;
  /// Apart, since a walk asks for the degrees of many concepts that it does not visit.
  void check_degrees(Index stretch_number) const;
  Index extended_place(Index concept_id) const {
    return extension_ != nullptr ? extension_->place_of(concept_id) : -1;
  }
  const Slot* slots_from(Index run) const {
    return run < stored_runs() ? slots_.data() + run
                               : &extension_->arrays.slots[run - stored_runs()];
  }
  Run extended_run(Index number) const;
  const float* weights_of(const Run& run) const;

  model::Mapped<std::uint64_t> first_runs_;
  model::Mapped<Slot> slots_;
  model::Mapped<std::uint64_t> first_edges_;
  model::Mapped<Concept> ends_;
  model::Mapped<float> weights_;
  model::Mapped<float> strengths_;
  model::Mapped<SourceBits> sources_;
  model::Mapped<std::uint32_t> degrees_;
  model::Mapped<SourceShares, std::uint8_t> source_shares_;
  std::shared_ptr<std::atomic<bool>[]> is_checked_;
  std::shared_ptr<std::atomic<bool>[]> has_degrees_;
  const Extension* extension_ = nullptr;
};

}  // namespace blendspace::graph
