#pragma once

#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "parallel/comm.hpp"

namespace blendspace::curation {

/// Examples for a conditional logit. In each, one of some options or none of them is right. An
/// option's odds against none are the exponential of its offset plus its weighted features.
class Choices {
 public:
  explicit Choices(std::size_t features) : width_(features) {}

  /// `key` orders the examples, so that the fit does not depend on which rank made which.
  void begin(std::uint64_t key) { examples_.push_back({key, 0}); }
  void add(std::span<const float> features, float offset, bool is_right);

  /// Collective. The likeliest weights, if each is expected to lie within about `spread` of
  /// `expected`. Every rank gets all examples, so their number must be bounded.
  std::vector<double> fit(parallel::Comm comm, const std::vector<double>& expected, double spread,
                          std::vector<double> start) const;

 private:
  struct Example {
    std::uint64_t key;
    Index options;
  };
  std::size_t width_;
  std::vector<Example> examples_;
  /// For each option: its features, its offset, and 1 if it is right.
  std::vector<float> numbers_;
};

inline double weighted_sum(std::span<const double> weights, std::span<const float> features) {
  return std::inner_product(features.begin(), features.end(), weights.begin(), 0.0);
}

}  // namespace blendspace::curation
