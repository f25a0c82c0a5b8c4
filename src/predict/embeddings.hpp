#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "ann/inverted_file.hpp"
#include "graph/graph.hpp"
#include "model/mapped.hpp"
#include "predict/factors.hpp"

namespace blendspace::predict {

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

/// The factors that learning trains: a vector of complex numbers for each concept and for each
/// relation. An assertion scores Re Σ start ∘ relation ∘ conj(end), as in ComplEx (Trouillon et al.
/// 2016). They are all that a slim copy has. Immutable, and mapped from a file, of which it checks
/// what it reads.
class Embeddings final : public Factors {
 public:
  explicit Embeddings(const model::File& file);

  /// The same, with vectors for the concepts that the graph's extension has reshaped. They are
  /// trained as the stored ones were, which do not move. The graph must outlast the result.
  Embeddings folded_in(const graph::Graph& extended, std::optional<double> penalty) const;

  /// False for a row that no assertion names, whose vector is zero.
  bool knows(Index item) const override;
  /// From the index, if the model has one. Otherwise one pass over the vectors serves all
  /// questions.
  std::vector<std::vector<Scored>> best(std::span<const Question> questions) const override;
  std::vector<float> scores(Concept named, Slot slot,
                            std::span<const Concept> answers) const override;
  float cosine(Concept one, Concept other) const override;

  /// In floats; a multiple of `simd::lanes`.
  std::size_t width() const { return width_; }
  /// The stored ones.
  Concept concepts() const { return static_cast<Concept>(concepts_.size() / width_); }
  const float* vector(Concept concept_id) const {
    if (is_folded_in(concept_id)) [[unlikely]]
      return &folded_[extended_->extension()->place_of(concept_id) * width_];
    concepts_.check(concept_id, Index{concept_id} + 1);
    return concepts_.data() + concept_id * width_;
  }
  /// Fills `out`, so that its product with a concept's vector is the score of the slot's leading to
  /// it.
  void aim(Concept from, Slot slot, float* out) const;
  float product(const float* a, const float* b) const;

  bool is_denied(Triple triple) const { return denials_.size() > 0 && find(denials_, triple) >= 0; }

  /// What a denial by sources that are too light to rule the triple out adds to its score: 0 or
  /// less.
  float doubt(Triple triple) const;
  /// Whether the relation links concepts to themselves often enough for that to be an answer.
  bool has_loops(Relation relation) const { return loops_[relation] != 0; }

 private:
  using Triples = model::Mapped<Triple, std::uint32_t>;
  /// -1 if it is not among them.
  static Index find(const Triples& sorted, Triple triple);
  bool is_folded_in(Concept concept_id) const {
    return extended_ != nullptr && extended_->is_reshaped(concept_id);
  }
  std::vector<std::vector<Scored>> best_stored(std::span<const Question> questions) const;
  std::vector<Scored> best_among(const Question& question) const;
  std::vector<Scored> best_in_index(const Question& question) const;
  std::vector<std::vector<Scored>> best_by_scan(std::span<const Question> questions) const;

  std::size_t width_;
  model::Mapped<float> concepts_;
  model::Mapped<float> relations_;
  Triples denials_;
  model::Mapped<std::uint8_t> loops_;
  struct Doubts {
    Triples triples;
    model::Mapped<float> penalties;
  };
  std::optional<Doubts> doubts_;
  std::optional<ann::InvertedFile> index_;
  const graph::Graph* extended_ = nullptr;
  /// A vector for each of the extension's concepts.
  std::vector<float> folded_;

  friend class FoldIn;
};

}  // namespace blendspace::predict
