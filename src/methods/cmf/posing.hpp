#pragma once

#include "methods/cmf/problem.hpp"
#include "methods/method.hpp"

namespace blendspace::methods {

/// Collective. The job's blocks with their losses. A cell that several blocks have belongs to the
/// first; under squared loss its target is their sum, as in the blend.
/// @throws InputError if a value does not fit its loss.
Problem collective_problem(const Job& job);

}  // namespace blendspace::methods
