#include <limits>

#include "methods/cmf/objective.hpp"

namespace blendspace::methods {
namespace {

Eigen::ArrayXf row_products(const RowMatrix& a, const RowMatrix& b) {
  return a.cwiseProduct(b).rowwise().sum();
}
Eigen::VectorXf ratios(const Eigen::ArrayXf& above, const Eigen::ArrayXf& below) {
  return (below > 1e-30F).select(above / below, 0);
}

/// A few steps of preconditioned conjugate gradients, for every vector at once.
RowMatrix newton_direction(Objective& objective, Half half) {
  const int steps = objective.factor(half).cols() <= 16 ? 8 : 3;
  RowMatrix residual = -objective.gradient(half);
  RowMatrix inverse = objective.diagonal(half);
  inverse = (inverse.array() > 1e-12F).select(inverse.cwiseInverse(), 0);
  RowMatrix direction = residual.cwiseProduct(inverse);
  Eigen::ArrayXf size = row_products(residual, direction);
  // Past this, a vector's residual is rounding, and dividing by its curvature would blow it up.
  const Eigen::ArrayXf solved = 1e-8F * size;
  RowMatrix solution = RowMatrix::Zero(residual.rows(), residual.cols());
  for (int step = 0; step < steps; ++step) {
    const RowMatrix image = objective.curved(half, direction);
    const Eigen::VectorXf length =
        ratios((size > solved).select(size, 0), row_products(direction, image));
    solution += length.asDiagonal() * direction;
    if (step + 1 == steps) break;
    residual -= length.asDiagonal() * image;
    const Eigen::ArrayXf next = residual.cwiseAbs2().cwiseProduct(inverse).rowwise().sum();
    direction = residual.cwiseProduct(inverse) + ratios(next, size).asDiagonal() * direction;
    size = next;
  }
  return solution;
}

}  // namespace

double improve(Objective& objective, double before) {
  constexpr int most_halvings = 12;
  objective.fit_maps();
  for (const Half half : {Half::columns, Half::rows}) {
    const RowMatrix direction = newton_direction(objective, half);
    const RowMatrix start = objective.factor(half);
    double after = std::numeric_limits<double>::infinity();
    for (int halvings = 0; halvings <= most_halvings && !(after <= before); ++halvings) {
      objective.set(half, start + std::ldexp(1.0F, -halvings) * direction);
      after = objective.value();
    }
    if (after <= before) {
      before = after;
    } else {
      objective.set(half, start);
    }
  }
  return before;
}

}  // namespace blendspace::methods
