#pragma once

#include "svd/block/lanczos.hpp"

/// Chooses the filter from a few plain steps.
namespace blendspace::svd {

struct Workload {
  Index rank;
  Index coordinates;
  Index cells;
};

struct FilterPlan {
  /// The filter that would cost least, if precision were no limit.
  ChebyshevFilter filter;
  /// An estimate of the smallest eigenvalue that is wanted.
  double last_wanted = 0;
};

/// Local. `survey` comes from plain steps on a random panel, and so is a quadrature of the
/// spectrum.
FilterPlan make_plan(const Ritz& survey, const Workload& work);

/// Local. The plan's degree, or as much of it as keeps the polynomial at `largest` within `range`
/// times its value at the last wanted eigenvalue.
int safe_degree(const FilterPlan& plan, double largest, double range);

/// Local. The steps to take between looks at the Ritz values, for these to cost a small share.
Index steps_between_checks(const Workload& work, Index basis_size, int degree);

}  // namespace blendspace::svd
