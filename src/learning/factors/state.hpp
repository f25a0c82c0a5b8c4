#pragma once

#include <vector>

#include "learning/assertions.hpp"

namespace blendspace::learning {

/// The factors while they are trained. A rank has the vectors of its own concepts, and those
/// of all relations.
struct FactorState {
  /// Local. All zeros.
  FactorState(const Base& base, std::size_t vector_width);
  /// Collective. What `save_whole` wrote for the same concepts, on any number of ranks.
  static FactorState load(const Base& base, const parallel::ArraySource& saved);
  /// Collective. What an earlier model has of these concepts and relations, matched by label.
  static FactorState carry_over(const Base& base, const store::Reader& earlier);

  /// Local. Gives a small random start to what the graph has and this lacks, and clears the rest.
  void fit_to(const Base& base, const graph::Graph& graph);
  /// Collective. What a model keeps, in which a concept has only the mean of its squares.
  void save(parallel::ArraySink& sink) const;
  /// Collective. All of it.
  void save_whole(parallel::ArraySink& sink) const;

  std::size_t width;
  Buffer<float> concepts;
  std::vector<float> relations;
  /// Adagrad's sums of squared gradients, one for each number above.
  Buffer<float> concept_squares;
  std::vector<float> relation_squares;
};

/// Local. For each relation of `base`, and then each derived one, its number in an earlier model,
/// or -1.
std::vector<Index> earlier_relations(const Base& base, const store::Reader& earlier);

}  // namespace blendspace::learning
