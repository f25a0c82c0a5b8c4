#include "linalg/regions.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <utility>

namespace blendspace::linalg {
namespace {

constexpr std::int32_t region_size = 1024;
/// Longer lines tie their coordinates too loosely.
constexpr std::int32_t longest_tie = 64;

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

LocalIndex Regions::of_line(const TallMatrix& matrix, Index line) const {
  LocalIndex leader = 0;
  int lead = 0;
  if (count == 1) return leader;
  matrix.for_each_cell(line, [&](LocalIndex at, double /*value*/) {
    leader = lead == 0 ? of_coordinate[at] : leader;
    lead += of_coordinate[at] == leader ? 1 : -1;
  });
  return leader;
}

double Regions::cohesion(const TallMatrix& matrix) const {
  if (count == 1) return 1;
  constexpr Index stride = 61;
  double together = 0;
  double pairs = 0;
  for (Index line = 0; line < matrix.lines.size(); line += stride) {
    LocalIndex last = ~LocalIndex{0};
    matrix.for_each_cell(line, [&](LocalIndex at, double /*value*/) {
      together += std::exchange(last, of_coordinate[at]) == of_coordinate[at] ? 1 : 0;
    });
    pairs += static_cast<double>(std::max<Index>(0, matrix.line_length(line) - 1));
  }
  return pairs > 0 ? together / pairs : 1;
}

Regions find_regions(const TallMatrix& matrix) {
  const std::size_t count = matrix.local_coordinates();
  if (count < std::size_t{16} * region_size || count > std::numeric_limits<std::int32_t>::max())
    return {};
  // Small sets form first, so that close neighbours are together before a set is full.
  Clusters clusters(count);
  for (const std::int32_t most : {8, 128, region_size}) {
    for (Index line = 0; line < matrix.lines.size(); ++line) {
      if (matrix.line_length(line) < 2 || matrix.line_length(line) > std::min(most, longest_tie))
        continue;
      LocalIndex last = ~LocalIndex{0};
      matrix.for_each_cell(line, [&](LocalIndex at, double /*value*/) {
        last = last == ~LocalIndex{0} ? clusters.root(at)
                                      : clusters.join(last, clusters.root(at), most);
      });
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

}  // namespace blendspace::linalg
