#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include <Eigen/LU>

namespace blendspace::learning {

/// log(1 + eˣ), which does not overflow.
inline double softplus(double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))); }

/// A logistic loss at one point, with its first and second derivatives.
template <int Size>
struct Expansion {
  using Terms = Eigen::Matrix<double, Size, 1>;
  using Square = Eigen::Matrix<double, Size, Size>;

  /// Of a normal prior, at this distance from its mean.
  static Expansion of_prior(const Terms& distance, double precision) {
    return {precision * distance.squaredNorm() / 2, precision * distance,
            precision * Square::Identity()};
  }
  /// `derivatives` are those of the logit, and `truth` runs from 0 to 1.
  void add_outcome(double logit, const Terms& derivatives, double truth, double weight) {
    const double chance = 1 / (1 + std::exp(-logit));
    loss += weight * (softplus(logit) - truth * logit);
    gradient += weight * (chance - truth) * derivatives;
    curvature += weight * chance * (1 - chance) * derivatives * derivatives.transpose();
  }

  double loss;
  Terms gradient;
  Square curvature;
};

/// The best terms and their loss, by Newton's method with each step halved until it gains.
template <class Terms, class Expand>
std::pair<Terms, double> minimise(Terms terms, const Expand& expand) {
  constexpr int most_evaluations = 400;
  constexpr double settled = 1e-6;
  auto here = expand(terms);
  double length = 1;
  for (int i = 0; i < most_evaluations; ++i) {
    const Terms step = -length * here.curvature.inverse() * here.gradient;
    if (step.norm() < settled) break;
    const auto there = expand(Terms(terms + step));
    if (!(there.loss < here.loss)) {
      length /= 2;
      continue;
    }
    terms += step;
    here = there;
    length = std::min(1.0, 2 * length);
  }
  return {terms, here.loss};
}

}  // namespace blendspace::learning
