#pragma once

#include "pipeline/prepared.hpp"

namespace blendspace::pipeline {

/// How many singular values of each source are compared with the blend's.
inline constexpr Index veering_values = 10;

/// Collective. Sets `balance` and `own_spectra`, and calls `apply_weights`.
void balance_blocks(Prepared& prepared);

/// Local. Gives each block its balance times the weight that `prepared.recipe` now has for it.
void apply_weights(Prepared& prepared);

/// Local. The largest values that the blend would have if its sources did not interact.
std::vector<double> union_spectrum(const Prepared& prepared);

}  // namespace blendspace::pipeline
