#pragma once

#include <array>
#include <map>
#include <vector>

#include "graph/triple.hpp"
#include "model/array.hpp"

namespace blendspace::predict {

/// The concepts' directions on the first axes of a blend's SVD, which every source has had a say
/// in. Only cosines between them mean anything, since another solve may turn the axes. Any thread
/// may ask.
class BlendAxes {
 public:
  /// More would cost a second solve of the whole length, for the ranker's sake.
  static constexpr std::size_t most = 32;
  using Direction = std::array<float, most>;

  /// The file needs only the row factors and the singular values.
  /// `placed` has the rows of U Σ of concepts that a question has brought or changed.
  explicit BlendAxes(const model::File& file,
                     const std::map<Concept, std::vector<float>>& placed = {});
  BlendAxes(const BlendAxes&) = delete;
  BlendAxes& operator=(const BlendAxes&) = delete;

  Index rows() const { return factors_.size(); }
  /// Of the concept's row of U Σ, at length 1. Zeros if the axes do not reach it.
  Direction of(Concept concept_id) const;
  /// Has the processor fetch what `of` will read.
  void prefetch(Concept concept_id) const {
    if (concept_id >= rows()) return;
    const float* factor = factors_.row(concept_id);
    for (const std::size_t at : {std::size_t{0}, values_.size() / 2, values_.size() - 1})
      __builtin_prefetch(factor + at);
  }

 private:
  model::File file_;
  model::Array<float> factors_;
  /// Relative to the first.
  std::vector<float> values_;
  std::map<Concept, Direction> placed_;
};

/// Of two directions, in a way that is the same for either order.
float cosine_of(const BlendAxes::Direction& one, const BlendAxes::Direction& other);

}  // namespace blendspace::predict
