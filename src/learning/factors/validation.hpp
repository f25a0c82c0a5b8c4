#pragma once

#include "learning/factors/state.hpp"
#include "learning/held_out.hpp"

namespace blendspace::learning {

/// Collective. The filtered mean reciprocal rank that the factors give an even sample of the
/// held-out assertions, from both ends. Each rank counts the better negatives among its own
/// concepts.
double held_out_mrr(const Base& base, const graph::Graph& graph, const FactorState& state,
                    const HeldOut& held_out);

}  // namespace blendspace::learning
