#include "svd/block/regions.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <utility>

namespace blendspace::svd {
namespace {

constexpr std::int32_t region_size = 1024;
/// Longer lines bind their coordinates too loosely.
constexpr std::int32_t longest_joining_line = 64;

/// Disjoint sets, where a root holds its set's size, negated.
class Clusters {
 public:
  explicit Clusters(std::size_t count) : parents_(count, -1) {}

  LocalIndex root(LocalIndex at) {
    LocalIndex top = at;
    while (parents_[top] >= 0) top = parents_[top];
    if (top != at) parents_[at] = static_cast<std::int32_t>(top);
    return top;
  }
  std::int32_t size(LocalIndex root) const { return -parents_[root]; }

  /// Joins two roots unless that makes a set of over `most`. Returns the root of the joined set, or
  /// else of the smaller.
  LocalIndex join(LocalIndex a, LocalIndex b, std::int32_t most) {
    if (a == b || size(a) + size(b) > most) return size(a) < size(b) ? a : b;
    if (size(a) < size(b)) std::swap(a, b);
    parents_[a] += std::exchange(parents_[b], static_cast<std::int32_t>(a));
    return a;
  }

 private:
  Buffer<std::int32_t> parents_;
};

}  // namespace

template <class T>
Regions find_regions(const SparseLines<T>& lines, std::size_t count) {
  if (count < std::size_t{16} * region_size || count > std::numeric_limits<std::int32_t>::max())
    return {};
  // Small sets form first, so that close neighbours are together before a set is full.
  Clusters clusters(count);
  for (const std::int32_t most : {8, 128, region_size}) {
    for (std::size_t line = 0; line < lines.size(); ++line) {
      const std::span cells = lines[line];
      if (std::ssize(cells) > std::min(most, longest_joining_line)) continue;
      LocalIndex last = clusters.root(cells.front().at);
      for (const Cell<T>& cell : cells.subspan(1))
        last = clusters.join(last, clusters.root(cell.at), most);
    }
  }
  Regions regions{1, Buffer<LocalIndex>(count)};
  std::int32_t filled = 0;
  for (LocalIndex at = 0; at < count; ++at) {
    if (clusters.root(at) != at) continue;
    if ((filled += clusters.size(at)) > region_size) {
      filled = clusters.size(at);
      ++regions.count;
    }
    regions.of_coordinate[at] = static_cast<LocalIndex>(regions.count - 1);
  }
  for (LocalIndex at = 0; at < count; ++at)
    regions.of_coordinate[at] = regions.of_coordinate[clusters.root(at)];
  return regions;
}

template Regions find_regions(const SparseLines<float>&, std::size_t);
template Regions find_regions(const SparseLines<double>&, std::size_t);

}  // namespace blendspace::svd
