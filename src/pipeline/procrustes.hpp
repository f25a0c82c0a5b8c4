#pragma once

#include <vector>

#include "methods/method.hpp"
#include "pipeline/prepared.hpp"

namespace blendspace::pipeline {

/// An earlier model, seen from the rows of a new one.
struct Earlier {
  std::string model_id;
  std::vector<double> values;
  /// Its row factors; zeros for the rows that it lacks.
  svd::RowVectors rows;
  /// For each of this rank's rows, whether it has it.
  std::vector<bool> has_row;
  /// Its own turn onto the first model in its line, row-major; empty if it is the first.
  Buffer<double> to_first;
  /// An even split of its own rows, and the new number of each of this rank's, or -1.
  parallel::Partition old_rows;
  Buffer<Index> new_row_of;
};

/// Collective.
/// @throws InputError if the file is not a model, or has none of the rows.
Earlier load_earlier(const Prepared& prepared, const std::string& path);

/// Collective. Writes /alignment/rotation, the orthogonal R that brings the new U Σ R closest to
/// the earlier U Σ on the rows that both have. Returns the drift: the distance left, relative to
/// the size of the earlier vectors.
double write_alignment(parallel::ArraySink& model, const methods::Factorization& factors,
                       const Earlier& earlier);

/// Collective. The same for factors on the earlier model's own axes, for which R is the identity.
double write_identity_alignment(parallel::ArraySink& model, const methods::Factorization& factors,
                                const Earlier& earlier);

}  // namespace blendspace::pipeline
