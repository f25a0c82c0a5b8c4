#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "core/softplus.hpp"
#include "methods/method.hpp"

namespace blendspace::methods {

/// How one block's stored cells are judged. The factors' product plus `offset` is the cell's value,
/// its log-odds or the logarithm of its mean.
struct CellLoss {
  struct Terms {
    double value;
    double slope;
    double curvature;
  };

  /// Half the deviance, so that a perfect fit has 0.
  Terms at(double product, double target) const {
    const double x = product + offset;
    if (kind == recipe::Loss::squared)
      return {weight * (x - target) * (x - target) / 2, weight * (x - target), weight};
    const auto entropy = [](double p) { return p > 0 ? p * std::log(p) : 0; };
    if (kind == recipe::Loss::poisson) {
      const double mean = std::exp(x);
      return {weight * (mean - target * x - target + entropy(target)), weight * (mean - target),
              weight * mean};
    }
    const double p = 1 / (1 + std::exp(-x));
    return {weight * (softplus(x) - target * x + entropy(target) + entropy(1 - target)),
            weight * (p - target), weight * p * (1 - p)};
  }

  recipe::Loss kind = recipe::Loss::squared;
  double weight = 1;
  double offset = 0;
};

/// A collective factorisation. Rows, and columns, that lie in the same blocks form a *class*;
/// a cell that is not stored adds half its squared product, times a weight that its two classes
/// decide.
struct Problem {
  /// The targets, zeros included.
  linalg::ColumnMatrix cells;
  /// For each cell, its block's position in `losses`.
  Buffer<std::uint8_t> blocks;
  std::vector<CellLoss> losses;

  /// For each touched row, owned row and column.
  Buffer<LocalIndex> touched_classes;
  Buffer<LocalIndex> row_classes;
  Buffer<LocalIndex> column_classes;
  struct Unobserved {
    double weight;
    /// Whose loss it counts towards; past the last block for padding.
    std::size_t block;
  };
  /// By row class and then column class.
  std::vector<std::vector<Unobserved>> unobserved;

  double regularization = 0;
  /// --tie: the penalty on a feature's distance from the linear map of the concept that it names.
  double tie = 0;
  /// For each column: its slot, and the position among the touched rows of the concept that it
  /// names, or −1.
  Buffer<model::Slot> slots;
  Buffer<Index> named;
  std::size_t slot_count = 0;
};

/// Collective. The job's blocks with their losses. A cell that several blocks have belongs to the
/// first; under squared loss its target is their sum, as in the blend.
/// @throws InputError if a value does not fit its loss.
Problem collective_problem(const Job& job);

}  // namespace blendspace::methods
