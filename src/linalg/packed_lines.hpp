#pragma once

#include <array>

#include "linalg/regions.hpp"

namespace blendspace::linalg {

/// This rank's lines, laid out for the product with BᵀB. Lines of one cell fold into a diagonal,
/// proportional lines merge, and short ones are grouped by length, so that no branch is missed.
template <class T>
class PackedLines {
 public:
  /// Local. Each local coordinate has a row of the panels in `places`, and its cell count in
  /// `uses`.
  PackedLines(const TallMatrix& matrix, const Regions& regions, const Buffer<LocalIndex>& places,
              const Buffer<LocalIndex>& uses);

  /// Local. y += `scale` BᵀB x without the diagonal, in one pass that never stores B x.
  void add_product(const T* x, T* y, T scale) const;

  /// What the lines of one cell add to BᵀB, by local coordinate.
  Buffer<double> diagonal;

 private:
  struct Cell {
    LocalIndex row;
    T value;
  };
  static constexpr int longest_unrolled = 8;
  /// Cells are fetched this far ahead of their use.
  static constexpr int ahead = 96;

  /// By length, with the long lines at 0.
  using LineCounts = std::array<std::size_t, longest_unrolled + 1>;

  /// Region by region: lines of 2 cells, of 3, and so on, and then the long ones.
  Buffer<Cell> cells_;
  std::vector<LineCounts> regions_;
  Buffer<LocalIndex> long_lengths_;
  /// The rows that so many lines add to that one running sum would lose its digits.
  std::vector<LocalIndex> hubs_;
};

}  // namespace blendspace::linalg
