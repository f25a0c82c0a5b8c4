#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "curation/align/candidates.hpp"
#include "curation/align/source.hpp"

namespace blendspace::curation {

/// Relation alignment: which relation of the right source says what one of the left does, as
/// matched concepts show it. A slot is a relation with a direction.
class RelationAlignment {
 public:
  /// Collective. `own` has the beliefs of the owned left concepts, and `near` those of their
  /// neighbours.
  RelationAlignment(parallel::Comm comm, const AlignedSource& left, const AlignedSource& right,
                    std::span<const Beliefs> own, std::span<const Beliefs> near);

  struct Counterpart {
    model::Slot slot;
    /// From 0 to 1.
    float fit;
  };
  /// Ascending.
  std::span<const Counterpart> of(model::Slot left_slot) const {
    return left_slot < by_slot_.size() ? by_slot_[left_slot] : std::span<const Counterpart>();
  }
  float fit(model::Slot left_slot, model::Slot right_slot) const {
    const std::span<const Counterpart> all = of(left_slot);
    const auto found = std::ranges::lower_bound(all, right_slot, {}, &Counterpart::slot);
    return found != all.end() && found->slot == right_slot ? found->fit : 0;
  }

 private:
  std::vector<std::vector<Counterpart>> by_slot_;
};

}  // namespace blendspace::curation
