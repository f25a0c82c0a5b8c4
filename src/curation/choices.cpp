#include "curation/choices.hpp"

#include <Eigen/Dense>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "learning/ranking/newton.hpp"

namespace blendspace::curation {
namespace {

using Options =
    Eigen::Map<const Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>>;

using Expansion = learning::Expansion<Eigen::Dynamic>;

/// Sums outer products a batch at a time, which is several times quicker than one by one.
class OuterProducts {
 public:
  explicit OuterProducts(Eigen::MatrixXd& sum) : sum_(sum), batch_(sum.rows(), batch_size) {}

  void add(double weight, const Eigen::VectorXd& vector) {
    batch_.col(filled_) = std::sqrt(weight) * vector;
    if (++filled_ == batch_size) flush();
  }
  /// Only the sum's lower triangle is kept up, which is all that `ldlt` reads.
  void flush() {
    if (filled_ > 0) sum_.selfadjointView<Eigen::Lower>().rankUpdate(batch_.leftCols(filled_));
    filled_ = 0;
  }

 private:
  static constexpr Eigen::Index batch_size = 256;
  Eigen::MatrixXd& sum_;
  Eigen::MatrixXd batch_;
  Eigen::Index filled_ = 0;
};

void add_example(const Options& options, const Eigen::VectorXd& weights, Expansion& sum,
                 OuterProducts& curvature) {
  const Eigen::Index width = weights.size();
  const Eigen::MatrixXd features = options.leftCols(width).cast<double>();
  const Eigen::ArrayXd scores = (features * weights + options.col(width).cast<double>()).array();
  const double peak = std::max(0.0, scores.maxCoeff());
  const Eigen::ArrayXd odds = (scores - peak).exp() + std::numeric_limits<float>::min();
  const double total = odds.sum() + std::exp(-peak);
  const Eigen::VectorXd chances = odds / total;
  const double chance_of_none = std::exp(-peak) / total;
  // Where several options are right, any of them will do.
  const Eigen::VectorXd right = odds * options.col(width + 1).cast<double>().array();
  const Eigen::VectorXd mean = features.transpose() * chances;

  sum.loss += std::log(total) - (right.sum() > 0 ? std::log(right.sum()) : -peak);
  sum.gradient += mean;
  if (right.sum() > 0) sum.gradient -= features.transpose() * right / right.sum();
  // The curvature is the features' covariance, in which "none" has features of 0.
  if (options.rows() == 1) return curvature.add(chances[0] * chance_of_none, features.transpose());
  curvature.add(chance_of_none, mean);
  for (Eigen::Index o = 0; o < options.rows(); ++o)
    curvature.add(chances[o], features.row(o).transpose() - mean);
}

}  // namespace

void Choices::add(std::span<const float> features, float offset, bool is_right) {
  numbers_.insert(numbers_.end(), features.begin(), features.end());
  numbers_.insert(numbers_.end(), {offset, is_right ? 1.0F : 0.0F});
  ++examples_.back().options;
}

std::vector<double> Choices::fit(parallel::Comm comm, const std::vector<double>& expected,
                                 double spread, std::vector<double> start) const {
  const auto width = static_cast<Eigen::Index>(width_);
  const std::vector<float> numbers = comm.all_gather(numbers_);
  std::map<std::uint64_t, Options> examples;
  const float* next = numbers.data();
  for (const auto& [key, options] : comm.all_gather(examples_)) {
    if (options > 0) examples.try_emplace(key, next, options, width + 2);
    next += options * (width + 2);
  }
  const Eigen::Map<const Eigen::VectorXd> centre(expected.data(), width);
  const auto expand = [&](const Eigen::VectorXd& weights) {
    Expansion sum = Expansion::of_prior(weights - centre, 1 / (spread * spread));
    OuterProducts curvature(sum.curvature);
    for (const auto& [key, options] : examples) add_example(options, weights, sum, curvature);
    curvature.flush();
    return sum;
  };

  constexpr double negligible_gain = 0.05;
  Eigen::Map<Eigen::VectorXd> weights(start.data(), width);
  weights = learning::minimise(Eigen::VectorXd(weights), expand, negligible_gain).first;
  return start;
}

}  // namespace blendspace::curation
