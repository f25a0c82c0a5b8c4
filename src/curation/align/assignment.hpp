#pragma once

#include <span>
#include <vector>

#include "curation/align/candidates.hpp"
#include "curation/align/source.hpp"

namespace blendspace::curation {

/// Turns odds into chances. Where a right concept can have only one partner, the left concepts that
/// want it hold each other back, by belief propagation (Williams and Lau 2014). Sums across ranks
/// are in whole numbers, so that they do not depend on the order.
class Rivalry {
 public:
  /// Collective.
  Rivalry(parallel::Comm comm, const parallel::Partition& right_owners, Suitors& suitors);

  /// Collective. Given a value for each owned right concept, that of each suitor in turn.
  template <class T>
  std::vector<T> of_suitors(const std::vector<T>& owned) const {
    const Buffer<T> fetched = wanted_.halo.fetch(owned.data());
    std::vector<T> values;
    values.reserve(positions_.size());
    for (const LocalIndex position : positions_) values.push_back(fetched[position]);
    return values;
  }

  /// Collective. Sets `freedom` and `chance`. `lone_odds` has each left concept's odds of having no
  /// partner.
  void settle(std::span<const double> weights, std::span<const double> lone_odds,
              bool is_one_to_one);

  /// Collective. Leaves each left concept its likeliest suitor that no likelier match takes, or
  /// none.
  void pair_off();

 private:
  parallel::Comm comm_;
  Index owned_rights_;
  Suitors& suitors_;
  Wanted wanted_;
  /// For each suitor in turn, where `wanted_` has it.
  std::vector<LocalIndex> positions_;
};

/// The unit of those whole numbers.
inline constexpr double chance_unit = 0x1p-20;

}  // namespace blendspace::curation
