#pragma once

#include "parallel/comm.hpp"

#include <functional>
#include <numeric>
#include <vector>

namespace blendspace::methods {

/// This rank's part of a table of counts whose rows are draws from one Dirichlet distribution.
struct CountTable {
  /// Visits the counts that are not 0, each with its component's position in `Prior::values`.
  std::function<void(const std::function<void(std::size_t, double)>&)> for_each_count;
  /// Visits each row's total, on one rank alone.
  std::function<void(const std::function<void(double)>&)> for_each_total;
};

struct Prior {
  double sum() const { return repeats * std::accumulate(values.begin(), values.end(), 0.0); }

  /// Collective. The log-probability of the counts, with the proportions integrated out.
  double evidence(parallel::Comm comm, const CountTable& counts) const;
  /// Collective. One step of Minka's fixed point, unless the prior was given.
  void learn(parallel::Comm comm, const CountTable& counts);

  std::vector<double> values;
  /// How many components share each value.
  double repeats = 1;
  bool is_fixed = false;
  /// Learning stops here.
  double highest = 1e4;
};

double digamma(double x);

}  // namespace blendspace::methods
