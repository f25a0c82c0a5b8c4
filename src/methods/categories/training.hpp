#pragma once

#include <vector>

#include "methods/method.hpp"
#include "model/category_fit.hpp"
#include "model/category_tree.hpp"
#include "svd/block/gram.hpp"

namespace blendspace::methods {

/// This rank's documents, as a categoriser sees them.
struct Examples {
  /// A column for each document: log(1 + count) times the term's weight, at unit length.
  linalg::ColumnMatrix documents;
  /// The inverse document frequency in the training documents, for each owned row.
  Buffer<double> term_weights;
  /// For each document its categories, none below the depth; empty unless it trains.
  std::vector<std::vector<Index>> labels;
  /// Ascending: the categories that have a document on any rank.
  std::vector<Index> trained;
  model::LabelLimits limits;
  /// For each document. One that trains is judged by the others alone.
  std::vector<model::Novelty> novelty;
};

/// Collective. `training` pairs documents with their labels between tabs. A label that the tree
/// lacks is left out, with a note.
/// @throws InputError if the user asked for categories, and no document is left to train on.
Examples examples_of(const Job& job, const model::CategoryTree& tree, const StringPairs& training);

/// Collective. Solves (BᵀB + `penalty`) x = `right` for each lane by conjugate gradients, to a
/// relative residual of `tolerance`. The panels are in the order of `gram`.
/// @throws NotConverged
linalg::Panel<float> solve_ridge(svd::Gram<float>& gram, double penalty, linalg::Panel<float> right,
                                 double tolerance);

}  // namespace blendspace::methods
