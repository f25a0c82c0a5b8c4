#pragma once

#include "parallel/arrays.hpp"
#include "svd/block/lanczos.hpp"

/// The block solver's plan, which chooses the filter from a few plain steps, and its state as a
/// checkpoint holds it, for any number of ranks.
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

/// Local. The most panels that the basis has. Some of the memory that merging twins saves goes to
/// it, which spares restarts.
Index merged_basis_panels(const Twins& twins, Index rank);

/// Local. `survey` comes from plain steps on a random panel, and so is a quadrature of the
/// spectrum.
FilterPlan make_plan(const Ritz& survey, const Workload& work);

/// Local. The plan's degree, or as much of it as keeps the polynomial at `largest` within `range`
/// times its value at the last wanted eigenvalue.
int safe_degree(const FilterPlan& plan, double largest, double range);

/// Local. The steps to take between looks at the Ritz values, for these to cost a small share.
Index steps_between_checks(const Workload& work, Index basis_size, int degree);

/// How far a solve has come, beside its vectors.
struct SolverState {
  /// Unfiltered steps to estimate the spectrum; more of them until the dominant vectors can be
  /// locked; the rest. A checkpoint holds the number.
  enum class Stage { surveying, deflating, finishing } stage = Stage::surveying;
  FilterPlan plan;
  double tolerance = 0;
  Index iterations = 0;
  /// Since the basis was last begun.
  Index steps = 0;
  Index next_check = 0;
};

/// Collective.
template <class T>
void save_state(parallel::ArraySink& sink, const Lanczos<T>& lanczos, const SolverState& state);
template <class T>
void load_state(const parallel::ArraySource& saved, Lanczos<T>& lanczos, SolverState& state);

}  // namespace blendspace::svd
