#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "model/mapped.hpp"

namespace blendspace::learned {

using Concept = std::uint32_t;
using Relation = std::uint32_t;
inline constexpr Concept no_concept = ~Concept{0};

/// A relation taken in one direction: forwards from a start to an end, or backwards.
using Step = std::uint32_t;
inline constexpr Step no_step = ~Step{0};

constexpr Step forwards(Relation relation) { return 2 * relation; }
constexpr Step backwards(Relation relation) { return 2 * relation + 1; }
constexpr Step reversed(Step step) { return step ^ 1U; }
constexpr Relation relation_of(Step step) { return step / 2; }
constexpr bool is_forwards(Step step) { return step % 2 == 0; }

/// Concepts are the model's rows.
struct Triple {
  Concept start;
  Relation relation;
  Concept end;
  auto operator<=>(const Triple&) const = default;  // NOLINT(modernize-use-nullptr)
};

constexpr Triple triple_of(Concept from, Step step, Concept to) {
  return is_forwards(step) ? Triple{from, relation_of(step), to}
                           : Triple{to, relation_of(step), from};
}

/// Links that follow from labels and bridges, and that no source states.
enum class Derived : Relation { has_word, ends_in_word, form_of, bridged_to, count };

/// How relations are numbered: the model's own, then the derived ones, and then one for the denials
/// of each of the model's.
struct RelationCodes {
  Relation stated = 0;

  Relation derived(Derived link) const { return stated + static_cast<Relation>(link); }
  /// Those that have an operator.
  Relation asserted() const { return derived(Derived::count); }
  Relation all() const { return asserted() + stated; }
  Relation denial_of(Relation relation) const { return asserted() + relation; }
  Step denial_of_step(Step step) const { return step + forwards(asserted()); }
  bool is_denial(Relation relation) const { return relation >= asserted(); }
  Relation denied_by(Relation denial) const { return denial - asserted(); }
};

/// A bit for each source that has an edge. Sources past the last bit share it.
using SourceBits = std::uint8_t;
inline constexpr std::size_t source_channels = 8;
/// For each channel, its share of a concept's edges, in 255ths.
using SourceShares = std::array<std::uint8_t, source_channels>;

/// The edges that leave one concept by one step.
struct Run {
  Step step = no_step;
  /// Among all runs and all edges of the graph; -1 for a run that does not exist.
  Index number = -1;
  Index first_edge = 0;
  /// Ascending.
  std::span<const Concept> ends;

  bool has(Concept end) const { return std::ranges::binary_search(ends, end); }
};

/// Every assertion, as an edge from each of its two concepts. Immutable, and mapped from a file.
class Graph {
 public:
  Graph(const model::File& file, RelationCodes relation_codes);

  Concept concepts() const { return static_cast<Concept>(degrees_.size()); }
  Index edges() const { return std::ssize(ends_); }
  /// The number of a concept's edges, of any kind.
  std::uint32_t degree(Concept concept_id) const { return degrees_[concept_id]; }
  /// The number of the sources' assertions that name it.
  Index stated_degree(Concept concept_id) const;
  /// Whether a source asserts anything of it.
  bool is_stated(Concept concept_id) const {
    return degree(concept_id) > 0 && relation_of(steps_[first_runs_[concept_id]]) < codes.stated;
  }

  /// A concept's runs have the numbers from `first_run` to `end_run`, and ascend by step.
  Index first_run(Concept from) const { return static_cast<Index>(first_runs_[from]); }
  Index end_run(Concept from) const { return static_cast<Index>(first_runs_[from + 1]); }
  Step step_of(Index run) const { return steps_[run]; }
  Run run(Index number) const {
    const std::uint64_t first = first_edges_[number];
    return {steps_[number],
            number,
            static_cast<Index>(first),
            {ends_.data() + first, first_edges_[number + 1] - first}};
  }
  Run run(Concept from, Step step) const {
    const Step* end = steps_.data() + end_run(from);
    const Step* found = std::lower_bound(steps_.data() + first_run(from), end, step);
    return found != end && *found == step ? run(found - steps_.data()) : Run{step};
  }
  template <class Visit>
  void for_each_run(Concept from, Visit visit) const {
    for (Index number = first_run(from), end = end_run(from); number < end; ++number)
      visit(run(number));
  }

  bool has(Triple triple) const {
    return run(triple.start, forwards(triple.relation)).has(triple.end);
  }
  Concept end_of(Index edge) const { return ends_[edge]; }
  /// 1 for a typical assertion of a source that has weight 1.
  float strength(Index edge) const { return strengths_[edge]; }
  SourceBits sources(Index edge) const { return sources_[edge]; }
  const SourceShares& source_shares(Concept concept_id) const { return source_shares_[concept_id]; }

  const RelationCodes codes;

 private:
  model::Mapped<std::uint64_t> first_runs_;
  model::Mapped<Step> steps_;
  model::Mapped<std::uint64_t> first_edges_;
  model::Mapped<Concept> ends_;
  model::Mapped<float> strengths_;
  model::Mapped<SourceBits> sources_;
  model::Mapped<std::uint32_t> degrees_;
  model::Mapped<SourceShares, std::uint8_t> source_shares_;
};

}  // namespace blendspace::learned
