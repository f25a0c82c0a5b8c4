#pragma once

#include "svd/block/lines.hpp"
#include "svd/block/twins.hpp"

namespace blendspace::svd {

/// This rank's part of BᵀB, over the classes of twins. Both arrays have an entry for each local
/// class.
template <class T>
struct Condensed {
  SparseLines<T> lines;
  /// What the lines of one cell add.
  Buffer<double> diagonal;
  /// What the lines add to the eigenvalue of a class's differences. Empty if no twins are merged.
  Buffer<double> differences;
};

/// Local. Fewer lines with fewer cells, and the same BᵀB. A line's cells in a class of m twins
/// become their sum over √m, and then proportional lines merge.
template <class T>
Condensed<T> condensed(const Twins& twins);

}  // namespace blendspace::svd
