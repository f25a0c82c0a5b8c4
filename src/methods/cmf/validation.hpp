#pragma once

#include "core/index.hpp"
#include "model/layout.hpp"

#include <span>

namespace blendspace::methods {

class Objective;

/// A true cell that the factors have not seen: `row` fills the feature that names the row `named`.
/// It lies on the rank that has the columns of `named`.
struct HeldOutCell {
  Index row;
  Index named;
  model::Slot slot;
};

/// Collective. The mean reciprocal rank of the cells' rows among a fixed set of negative samples.
double sampled_mrr(const Objective& objective, std::span<const HeldOutCell> held_out);

}  // namespace blendspace::methods
