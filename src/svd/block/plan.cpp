#include <algorithm>
#include <cmath>

#include "svd/block/solver.hpp"
#include "svd/block/state.hpp"

namespace blendspace::svd {
namespace {

/// Rough processor cycles. Only their ratios matter, and they do not depend on the rank count.
double product_cost(const Workload& work) { return 6.0 * work.cells + 20.0 * work.coordinates; }
double orthogonalising_cost(const Workload& work, double basis_size) {
  return 13.0 * work.coordinates * (2 * basis_size / lanes + 6);
}

/// The value above which about `count` eigenvalues lie.
double value_at(const Ritz& survey, Index coordinates, double count) {
  double above = 0;
  for (Index j = 0; j < survey.values.size(); ++j) {
    const double share = survey.mixing.col(j).head(lanes).squaredNorm() / lanes;
    // Each Ritz value stands for one eigenvalue at least.
    above += std::max(1.0, share * static_cast<double>(coordinates));
    if (above >= count) return survey.values[j];
  }
  return 0;
}

}  // namespace

Index basis_panels(Index rank, Index coordinates) {
  // Past some millions of coordinates, memory counts for more than a few restarts.
  constexpr Index many_coordinates = 4'000'000;
  const Index spare = coordinates > many_coordinates ? 3 : 7;
  return 2 * rank / lanes + spare + 1;
}

Index merged_basis_panels(const Twins& twins, Index rank) {
  const Index coordinates = twins.matrix.coordinates.total();
  const Index panels = basis_panels(rank, coordinates);
  return panels + panels * (coordinates - twins.classes.total()) / coordinates;
}

FilterPlan make_plan(const Ritz& survey, const Workload& work) {
  const auto rank = static_cast<double>(work.rank);
  FilterPlan plan{.last_wanted = value_at(survey, work.coordinates, rank)};
  // The nearer the cut, the fewer the steps. These leave room for the estimate to be too high.
  constexpr double least_gap = 0.98;
  constexpr double cut_per_rank = 1.25;
  plan.filter.cut = std::min(least_gap * plan.last_wanted,
                             value_at(survey, work.coordinates, cut_per_rank * rank + 2 * lanes));
  if (plan.filter.cut <= 0) return plan;
  // More degrees mean more products but fewer steps, each of which orthogonalises.
  const double ratio = orthogonalising_cost(work, 1.2 * rank + 2 * lanes) / product_cost(work);
  const double degree = 2.5 * std::sqrt(ratio / plan.filter.growth(plan.last_wanted));
  plan.filter.degree = static_cast<int>(std::clamp(std::round(degree), 1.0, 20.0));
  return plan;
}

int safe_degree(const FilterPlan& plan, double largest, double range) {
  const double spread = plan.filter.growth(largest) - plan.filter.growth(plan.last_wanted);
  return static_cast<int>(
      std::clamp<double>(std::log(range) / std::max(spread, 1e-9), 1, plan.filter.degree));
}

Index steps_between_checks(const Workload& work, Index basis_size, int degree) {
  const auto size = static_cast<double>(basis_size);
  const double step = degree * product_cost(work) + orthogonalising_cost(work, size);
  const double check = size * size * (0.4 * size + 250);
  return std::clamp<Index>(std::lround(3 * check / step), 1,
                           std::max<Index>(1, basis_size / lanes / 6));
}

}  // namespace blendspace::svd
