#pragma once

#include <vector>

#include "learning/assertions.hpp"

namespace blendspace::learning {

/// The factors while they are trained. A rank has the vectors of its own concepts, and those
/// of all relations.
struct FactorState {
  /// Local. All zeros, for so many of this rank's concepts.
  FactorState(Index concept_count, RelationCodes codes, std::size_t vector_width);
  /// Collective. What `save` wrote for the same concepts, on any number of ranks.
  static FactorState load(const Base& base, const parallel::ArraySource& saved);
  /// Collective. What an earlier model has of these concepts and relations. `rows` are as
  /// `rows_in` gives them.
  static FactorState carry_over(const Base& base, const store::Reader& earlier,
                                std::span<const Index> rows);

  /// Local. Starts the concepts from their directions in the blend.
  void start_from(const Base& base, const predict::BlendAxes& axes);
  /// Local. Gives a small random start to what the graph has and this lacks, and clears the rest.
  void fit_to(const Base& base, const graph::Graph& graph);

  /// Collective.
  void save(parallel::ArraySink& sink) const;

  std::size_t width;
  Buffer<float> concepts;
  std::vector<float> relations;
  /// Adagrad's sums of squared gradients: their mean for a concept, and each number's own for a
  /// relation.
  Buffer<float> concept_squares;
  std::vector<float> relation_squares;
};

/// Collective. For each of this rank's concepts, the row with its label in an earlier model, or -1.
Buffer<Index> rows_in(const Base& base, const store::Reader& earlier);

/// Local. For each relation of `base`, and then each derived one, its number in an earlier model,
/// or -1.
std::vector<Index> earlier_relations(const Base& base, const store::Reader& earlier);

}  // namespace blendspace::learning
