#pragma once

#include "svd/block/lines.hpp"

namespace blendspace::linalg {

/// Who owns which coordinates of a TallMatrix during a solve. They are numbered anew, so that each
/// rank's are a range. A rank's lines name its owned coordinates first, and then its ghosts.
struct Layout {
  parallel::Partition owners;
  /// The matrix's own numbers for this rank's range.
  Buffer<Index> owned;
  /// In the new numbers, ascending.
  Buffer<Index> ghosts;
};

/// Local. Everything stays where the matrix has it.
Layout layout_of(const TallMatrix& matrix);

/// Collective. Moves `lines`, which are those of `matrix`, so that lines which share coordinates
/// lie on one node, and within it on one rank. A coordinate goes to a rank that uses it.
///
/// The ranks are halved again and again, first between nodes. Cost for each halving: some passes
/// over the cells, and one exchange of them.
template <class T>
Layout deal(const TallMatrix& matrix, Lines<T>& lines);

}  // namespace blendspace::linalg
