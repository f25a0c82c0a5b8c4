#pragma once

#include <cmath>
#include <utility>

#include <Eigen/Cholesky>

#include "core/softplus.hpp"

namespace blendspace::learning {

/// A logistic loss at one point, with its first and second derivatives.
template <int Size>
struct Expansion {
  using Terms = Eigen::Matrix<double, Size, 1>;
  using Square = Eigen::Matrix<double, Size, Size>;

  /// Of a normal prior, at this distance from its mean.
  static Expansion of_prior(const Terms& distance, double precision) {
    return {precision * distance.squaredNorm() / 2, precision * distance,
            precision * Square::Identity(distance.size(), distance.size())};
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
  /// Only its lower triangle is read.
  Square curvature;
};

/// The best terms and their loss, by Newton's method with each step halved until it gains. It stops
/// when a step promises less than `negligible_gain`.
template <class Terms, class Expand>
std::pair<Terms, double> minimise(Terms terms, const Expand& expand,
                                  double negligible_gain = 1e-10) {
  constexpr int most_trials = 400;
  auto here = expand(terms);
  Terms step = here.curvature.ldlt().solve(-here.gradient);
  for (int trial = 0; trial < most_trials && -here.gradient.dot(step) > negligible_gain; ++trial) {
    if (auto there = expand(Terms(terms + step)); there.loss < here.loss) {
      terms += step;
      here = std::move(there);
      step = here.curvature.ldlt().solve(-here.gradient);
    } else {
      step /= 2;
    }
  }
  return {terms, here.loss};
}

}  // namespace blendspace::learning
