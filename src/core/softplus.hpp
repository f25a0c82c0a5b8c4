#pragma once

#include <algorithm>
#include <cmath>

namespace blendspace {

/// log(1 + eˣ), without overflow.
inline double softplus(double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))); }

}  // namespace blendspace
