#pragma once

#include <cstdint>
#include <optional>

#include "graph/graph.hpp"

namespace blendspace::learned {

/// A vector of n complex numbers is stored as n real parts and then n imaginary parts.

/// out += a ∘ b, or with `conjugates` a ∘ conj(b).
inline void add_product(const float* a, const float* b, bool conjugates, std::size_t width,
                        float* __restrict out) {
  const std::size_t half = width / 2;
  const float sign = conjugates ? -1.0F : 1.0F;
  for (std::size_t i = 0; i < half; ++i) {
    const float imaginary = sign * b[half + i];
    out[i] += a[i] * b[i] - a[half + i] * imaginary;
    out[half + i] += a[i] * imaginary + a[half + i] * b[i];
  }
}

/// The predictive factors: a complex vector for each concept, and a diagonal operator for each
/// relation. An assertion scores Re Σ start ∘ operator ∘ conj(end), as in ComplEx (Trouillon et al.
/// 2016). They are all that a slim copy has. Immutable, and mapped from a file.
class Factors {
 public:
  explicit Factors(const model::File& file);

  /// In floats; a multiple of `simd::lanes`.
  std::size_t width() const { return width_; }
  Concept concepts() const { return static_cast<Concept>(concepts_.size() / width_); }
  const float* vector(Concept concept_id) const { return concepts_.data() + concept_id * width_; }
  /// False for a row that no assertion names, whose vector is zero.
  bool has_vector(Concept concept_id) const;
  /// Fills `out`, so that its product with a concept's vector is the score of the step to it.
  void aim(Concept from, Step step, float* out) const;
  float product(const float* a, const float* b) const;
  float score(Triple triple) const;

  bool is_denied(Triple triple) const {
    return std::binary_search(denials_.begin(), denials_.end(), triple);
  }
  /// What a denial by sources that are too light to rule the triple out adds to its score: 0 or
  /// less.
  float doubt(Triple triple) const;
  bool has_doubts() const { return doubts_.has_value(); }
  /// Whether the relation links concepts to themselves often enough for that to be an answer.
  bool has_loops(Relation relation) const { return loops_[relation] != 0; }

 private:
  std::size_t width_;
  model::Mapped<float> concepts_;
  model::Mapped<float> operators_;
  model::Mapped<Triple, std::uint32_t> denials_;
  model::Mapped<std::uint8_t> loops_;
  struct Doubts {
    model::Mapped<Triple, std::uint32_t> triples;
    model::Mapped<float> penalties;
  };
  std::optional<Doubts> doubts_;
};

}  // namespace blendspace::learned
