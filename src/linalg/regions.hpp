#pragma once

#include "linalg/tall_matrix.hpp"

namespace blendspace::linalg {

/// Sets of coordinates that often share lines, each small enough for its rows of two panels to stay
/// in the cache. A product that takes the lines region by region waits less for memory.
struct Regions {
  /// The region that has most of the line's cells, if any has.
  LocalIndex of_line(const TallMatrix& matrix, Index line) const;

  /// The share of adjacent cells that are in one region, over a sample of the lines.
  double cohesion(const TallMatrix& matrix) const;

  std::size_t count = 1;
  Buffer<LocalIndex> of_coordinate;
};

/// Local. Cost: a few passes over the cells.
Regions find_regions(const TallMatrix& matrix);

}  // namespace blendspace::linalg
