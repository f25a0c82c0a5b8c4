#pragma once

#include <numeric>

#include "svd/block/lines.hpp"

namespace blendspace::svd {

/// Sets of coordinates that often share lines, each small enough for its rows of two panels to stay
/// in the cache. A product that takes the lines region by region waits less for memory.
struct Regions {
  /// The region that has most of the line's cells, if any has.
  template <class T>
  LocalIndex of_line(std::span<const Cell<T>> line) const {
    LocalIndex leader = 0;
    int lead = 0;
    if (count == 1) return leader;
    for (const Cell<T>& cell : line) {
      leader = lead == 0 ? of_coordinate[cell.at] : leader;
      lead += of_coordinate[cell.at] == leader ? 1 : -1;
    }
    return leader;
  }

  /// The lines region by region, each follower after its leader.
  template <class T>
  Buffer<LocalIndex> order(const SparseLines<T>& lines, const std::vector<bool>& follows) const {
    Buffer<LocalIndex> regions(lines.size());
    std::vector<LocalIndex> next(count + 1, 0);
    for (std::size_t line = 0; line < lines.size(); ++line) {
      regions[line] = follows[line] ? regions[line - 1] : of_line(lines[line]);
      ++next[regions[line] + 1];
    }
    std::partial_sum(next.begin(), next.end(), next.begin());
    Buffer<LocalIndex> ordered(lines.size());
    for (LocalIndex line = 0; line < lines.size(); ++line) ordered[next[regions[line]]++] = line;
    return ordered;
  }

  /// The share of adjacent cells that are in one region, over a sample of the lines.
  template <class T>
  double cohesion(const SparseLines<T>& lines) const {
    if (count == 1) return 1;
    constexpr std::size_t stride = 61;
    double together = 0;
    double pairs = 0;
    for (std::size_t line = 0; line < lines.size(); line += stride) {
      const std::span cells = lines[line];
      for (std::size_t i = 1; i < cells.size(); ++i, ++pairs)
        together += of_coordinate[cells[i - 1].at] == of_coordinate[cells[i].at] ? 1 : 0;
    }
    return pairs > 0 ? together / pairs : 1;
  }

  std::size_t count = 1;
  Buffer<LocalIndex> of_coordinate;
};

/// Local. Cost: a few passes over the cells.
template <class T>
Regions find_regions(const SparseLines<T>& lines, std::size_t coordinates);

}  // namespace blendspace::svd
