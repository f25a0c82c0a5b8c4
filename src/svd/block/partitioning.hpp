#pragma once

#include "svd/block/lines.hpp"

namespace blendspace::svd {

/// Who owns which coordinates of a TallMatrix during a solve. They are numbered anew, so that each
/// rank's are a range. A rank's lines name its owned coordinates first, and then its ghosts.
struct IndexMap {
  parallel::Partition owners;
  /// The matrix's own numbers for this rank's range.
  Buffer<Index> owned;
  /// In the new numbers, ascending.
  Buffer<Index> ghosts;
};

/// Local. Everything stays where the matrix has it.
IndexMap natural_map(const TallMatrix& matrix);

/// Collective. Moves `lines`, which are those of `matrix`, so that lines which share coordinates
/// lie on one node, and within it on one rank. A coordinate goes to a rank that uses it.
///
/// This is hypergraph partitioning by recursive bisection, first between nodes. Lines are the
/// vertices and coordinates the nets, so the cut counts the ghosts that every product must send.
/// Cost for each level: some passes over the cells, and one exchange of them.
template <class T>
IndexMap partition_lines(const TallMatrix& matrix, SparseLines<T>& lines);

}  // namespace blendspace::svd
