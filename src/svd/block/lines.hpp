#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "core/buffer.hpp"
#include "core/index.hpp"

namespace blendspace::svd {

template <class T>
struct Cell {
  /// A coordinate, in whatever way the rank numbers those that it touches.
  LocalIndex at;
  T value;
};

/// Some lines, as the solver works on them: free to be merged, and to be moved to another rank.
template <class T>
struct SparseLines {
  std::size_t size() const { return starts.size() - 1; }
  std::span<const Cell<T>> operator[](std::size_t line) const {
    return {cells.data() + starts[line], cells.data() + starts[line + 1]};
  }

  Buffer<std::uint64_t> starts{0};
  Buffer<Cell<T>> cells;
};

/// Local. For each line, whether it is a *follower*. Going through the lines in order, one whose
/// coordinates all occur in the current *leader* follows it, and any other becomes the next leader.
/// A concept's features follow its neighbour column so. A follower that stays with its leader needs
/// no row that is not in the cache already.
template <class T>
std::vector<bool> find_followers(const SparseLines<T>& lines, std::size_t coordinates) {
  std::vector<bool> follows(lines.size());
  std::vector<bool> is_led(coordinates, false);
  std::span<const Cell<T>> leader;
  for (std::size_t line = 0; line < lines.size(); ++line) {
    follows[line] =
        std::ranges::all_of(lines[line], [&](const Cell<T>& cell) { return is_led[cell.at]; });
    if (follows[line]) continue;
    for (const Cell<T>& cell : leader) is_led[cell.at] = false;
    leader = lines[line];
    for (const Cell<T>& cell : leader) is_led[cell.at] = true;
  }
  return follows;
}

/// Local. How many cells each of so many coordinates has.
template <class T>
Buffer<LocalIndex> count_uses(const SparseLines<T>& lines, std::size_t coordinates) {
  Buffer<LocalIndex> uses(coordinates, 0);
  for (const Cell<T>& cell : lines.cells) ++uses[cell.at];
  return uses;
}

}  // namespace blendspace::svd
