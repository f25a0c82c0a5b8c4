#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "core/buffer.hpp"
#include "core/index.hpp"

namespace blendspace::predict {

// These were chosen on validation parts. For the same time, more passes gain more than more
// negatives do.
inline constexpr float learning_rate = 0.5F;
inline constexpr float relation_weight = 0.1F;
inline constexpr Index most_negatives = 256;
/// Of each number of a vector that has not been trained.
inline constexpr float starting_size = 1e-3F;

/// The sparser a graph, the easier it is to learn by heart.
inline double usual_penalty(double assertions, double concepts) {
  constexpr double scale = 0.25;
  return scale / std::sqrt(assertions / concepts);
}

/// Assertions that are trained together, against the same negatives. Concepts are given as rows of
/// the vectors that come with the group.
struct Group {
  struct Member {
    std::uint32_t start;
    std::uint32_t relation;
    std::uint32_t end;
    /// Negative for a denial.
    float weight;
  };
  std::vector<Member> members;
};

/// Vectors side by side, and where their gradients are added up.
struct Trained {
  const float* values;
  float* gradients;
};

struct Candidates : Trained {
  /// For each row, minus the logarithm of its chance to be drawn as a negative. Added to every
  /// score in a softmax, the answer's too, it makes up for the sampling (Ma and Collins 2018).
  const float* offsets;
  /// The negatives are these consecutive rows.
  std::uint32_t first_negative;
  std::uint32_t negatives;
};

/// The loss of the predictive factors. An assertion must win three softmaxes: against other ends,
/// other starts, and other relations (Chen et al. 2021). A denial must lose them. The penalty is
/// the cubed moduli of the three vectors (Lacroix et al. 2018). Nearly all of the work is three
/// matrix products.
class FactorLoss {
 public:
  struct Settings {
    std::size_t width;
    float penalty;
    /// Of the softmax over relations, beside 1 for each of the others.
    float relation_weight;
  };
  explicit FactorLoss(Settings settings) : settings_(settings) {}

  /// Adds the group's gradients, and returns its loss.
  double add(const Group& group, Candidates concepts, Candidates relations);

  /// The floating-point operations of the matrix products so far.
  double operations() const { return operations_; }

 private:
  /// One softmax: `answer` against the negatives, but for `excused`.
  struct Contest {
    std::uint32_t answer;
    std::uint32_t excused;
    float weight;
  };
  /// Scores `aims_` against the negatives, and leaves their gradients in `aim_gradients_`.
  double hold(std::span<const Contest> contests, Candidates candidates);

  Settings settings_;
  double operations_ = 0;
  Buffer<float> aims_;
  Buffer<float> aim_gradients_;

  Buffer<float> scores_;
  /// Of one softmax, filled up to whole lanes.
  Buffer<float> powers_;
  Buffer<float> negative_gradients_;
};

}  // namespace blendspace::predict
