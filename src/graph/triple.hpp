#pragma once

#include <cstdint>

#include "model/layout.hpp"

/// The numbers by which the graph, the predictor and learning speak of assertions.
namespace blendspace {

/// A row of the model. In the transposed layout it may be a column, counted after the rows.
using Concept = std::uint32_t;
inline constexpr Concept no_concept = ~Concept{0};
/// The numbers above this stand for a rule's variables.
inline constexpr Index most_concepts = 4'000'000'000;

/// See `RelationCodes`.
using Relation = std::uint32_t;

/// A slot leads from a concept along a relation: forwards from a start to an end, or backwards.
using model::mirror;
using model::relation_of;
using model::Slot;
inline constexpr Slot no_slot = ~Slot{0};
constexpr Slot forwards(Relation relation) { return feature_slot(relation, model::Side::end); }
constexpr Slot backwards(Relation relation) { return feature_slot(relation, model::Side::start); }
constexpr bool is_forwards(Slot slot) { return model::open_side(slot) == model::Side::end; }

struct Triple {
  Concept start;
  Relation relation;
  Concept end;
  auto operator<=>(const Triple&) const = default;  // NOLINT(modernize-use-nullptr)
};

constexpr Triple triple_of(Concept from, Slot slot, Concept to) {
  return is_forwards(slot) ? Triple{from, relation_of(slot), to}
                           : Triple{to, relation_of(slot), from};
}

/// A triple as the answer to the question that leaves one side open.
struct Posed {
  constexpr Posed(Triple triple, model::Side open)
      : named(open == model::Side::end ? triple.start : triple.end),
        slot(feature_slot(triple.relation, open)),
        answer(open == model::Side::end ? triple.end : triple.start) {}

  Concept named;
  Slot slot;
  Concept answer;
};

/// Links that follow from labels and bridges, and that no source states. `learn` adds them.
enum class Derived : Relation { has_word, ends_in_word, form_of, bridged_to, count };

/// How relations are numbered: the model's own, then the derived ones, and then one for the denials
/// of each of the model's.
struct RelationCodes {
  Relation stated = 0;

  Relation derived(Derived link) const { return stated + static_cast<Relation>(link); }
  /// Those that have an embedding.
  Relation asserted() const { return derived(Derived::count); }
  Relation all() const { return asserted() + stated; }
  Relation denial_of(Relation relation) const { return asserted() + relation; }
  Slot denial_of_slot(Slot slot) const { return slot + 2 * asserted(); }
  Triple denial_of(Triple triple) const {
    return {triple.start, denial_of(triple.relation), triple.end};
  }
  bool is_derived(Relation relation) const { return relation >= stated && relation < asserted(); }
  bool is_denial(Relation relation) const { return relation >= asserted(); }
  Relation denied_by(Relation denial) const { return denial - asserted(); }
};

}  // namespace blendspace
