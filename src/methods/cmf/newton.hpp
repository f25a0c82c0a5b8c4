#pragma once

#include "methods/cmf/objective.hpp"

namespace blendspace::methods {

/// Collective. Fits the maps, and takes a damped Newton step in each factor. Given the objective
/// before, returns it after; it never rises.
double improve(Objective& objective, double before);

}  // namespace blendspace::methods
