#include "linalg/packed_lines.hpp"

#include <bit>
#include <cmath>
#include <limits>

#include "core/simd.hpp"
#include "linalg/hub_sums.hpp"

namespace blendspace::linalg {
namespace {

using simd::lanes;

struct LineSummary {
  LocalIndex length = 0;
  /// Of the coordinates, so that proportional lines have the same.
  std::uint32_t hash = 0;
  /// The square of what the line is multiplied by; 0 once it is merged into another.
  double weight = 1;
};

/// The factor by which line `b` is line `a`, or 0.
double proportion(const TallMatrix& matrix, Index a, Index b, double tolerance,
                  Buffer<std::pair<LocalIndex, double>>& scratch) {
  scratch.clear();
  matrix.for_each_cell(a, [&](LocalIndex at, double value) { scratch.emplace_back(at, value); });
  double factor = 0;
  bool same = true;
  std::size_t i = 0;
  matrix.for_each_cell(b, [&](LocalIndex at, double value) {
    if (i == 0) factor = value / scratch[0].second;
    same = same && at == scratch[i].first &&
           std::abs(value - factor * scratch[i].second) <= tolerance * std::abs(value);
    ++i;
  });
  return same ? factor : 0;
}

/// Synonyms have the same assertions, so a third of WordNet's lines repeat another.
void merge_proportional(const TallMatrix& matrix, Buffer<LineSummary>& lines, double tolerance) {
  // One slot for each hash and no probing: a pair that is missed only stays apart.
  constexpr LocalIndex vacant = ~LocalIndex{0};
  Buffer<LocalIndex> latest(std::bit_ceil(lines.size() + 1), vacant);
  Buffer<std::pair<LocalIndex, double>> scratch;
  for (std::size_t line = 0; line < lines.size(); ++line) {
    LineSummary& mine = lines[line];
    if (mine.length < 2) continue;
    LocalIndex& slot = latest[mine.hash & (latest.size() - 1)];
    const bool alike =
        slot != vacant && lines[slot].hash == mine.hash && lines[slot].length == mine.length;
    const double factor =
        alike ? proportion(matrix, slot, static_cast<Index>(line), tolerance, scratch) : 0;
    if (factor == 0 || !std::isfinite(factor * factor)) {
      slot = static_cast<LocalIndex>(line);
      continue;
    }
    lines[slot].weight += factor * factor;
    mine.weight = 0;
  }
}

template <class L, int Length, int Ahead, class Cell, class T>
const Cell* add_short_lines(const Cell* cell, std::size_t count, const T* x, T* y, T scale) {
  for (std::size_t line = 0; line < count; ++line, cell += Length) {
    L sum{};
    Cell held[Length];
#pragma GCC unroll 8
    for (int i = 0; i < Length; ++i) {
      __builtin_prefetch(x + std::size_t{cell[i + Ahead].row} * lanes);
      __builtin_prefetch(y + std::size_t{cell[i + Ahead].row} * lanes, 1);
      held[i] = cell[i];
      sum += held[i].value * L::load(x + std::size_t{held[i].row} * lanes);
    }
    sum = scale * sum;
#pragma GCC unroll 8
    for (int i = 0; i < Length; ++i)
      (held[i].value * sum).add_to(y + std::size_t{held[i].row} * lanes);
  }
  return cell;
}

template <class L, int Ahead, class Cell, class T>
void add_long_line(const Cell* cell, std::size_t length, const T* x, T* y, T scale) {
  const auto term = [&](std::size_t i) {
    __builtin_prefetch(x + std::size_t{cell[i + Ahead].row} * lanes);
    __builtin_prefetch(y + std::size_t{cell[i + Ahead].row} * lanes, 1, 2);
    return cell[i].value * L::load(x + std::size_t{cell[i].row} * lanes);
  };
  // Summing in runs keeps the rounding error of a hub's line small.
  constexpr std::size_t run = 1024;
  L sum{};
  for (std::size_t first = 0; first < length; first += run) {
    const std::size_t end = std::min(length, first + run);
    L even{};
    L odd{};
    std::size_t i = first;
    for (; i + 1 < end; i += 2) {
      even += term(i);
      odd += term(i + 1);
    }
    if (i < end) even += term(i);
    sum += even + odd;
  }
  sum = scale * sum;
#pragma GCC unroll 2
  for (std::size_t i = 0; i < length; ++i)
    (cell[i].value * sum).add_to(y + std::size_t{cell[i].row} * lanes);
}

}  // namespace

template <class T>
PackedLines<T>::PackedLines(const TallMatrix& matrix, const Regions& regions,
                            const Buffer<LocalIndex>& places, const Buffer<LocalIndex>& uses)
    : diagonal(places.size(), 0.0) {
  constexpr LocalIndex hub_uses = 1 << 15;
  for (std::size_t at = 0; at < uses.size(); ++at) {
    if (uses[at] > hub_uses) hubs_.push_back(places[at]);
  }
  Buffer<LineSummary> lines(matrix.lines.size());
  for (Index line = 0; line < matrix.lines.size(); ++line) {
    std::uint64_t hash = 0;
    LocalIndex length = 0;
    matrix.for_each_cell(line, [&](LocalIndex at, double /*value*/) {
      hash = (hash + at + 1) * 0x9e3779b97f4a7c15ULL;
      ++length;
    });
    lines[line] = {length, static_cast<std::uint32_t>(hash >> 32)};
  }
  merge_proportional(matrix, lines, std::numeric_limits<T>::epsilon());

  // Within a region, lines of one length lie together, up to one at which a missed branch costs
  // little.
  constexpr std::size_t classes = 32;
  regions_.resize(regions.count);
  std::vector<std::size_t> next_cell(regions.count * classes + 1, 0);
  std::vector<std::size_t> next_long(next_cell.size(), 0);
  Buffer<LocalIndex> groups(lines.size());
  for (Index line = 0; line < matrix.lines.size(); ++line) {
    const auto [length, hash, weight] = lines[line];
    if (length < 2 || weight == 0) continue;
    const LocalIndex region = regions.of_line(matrix, line);
    const LocalIndex group = groups[line] =
        region * classes + std::min<LocalIndex>(length, classes - 1);
    next_cell[group + 1] += length;
    next_long[group + 1] += length > longest_unrolled ? 1 : 0;
    ++regions_[region][length > longest_unrolled ? 0 : length];
  }
  std::partial_sum(next_cell.begin(), next_cell.end(), next_cell.begin());
  std::partial_sum(next_long.begin(), next_long.end(), next_long.begin());
  cells_.resize(next_cell.back() + ahead);
  std::fill(cells_.end() - ahead, cells_.end(), Cell{0, 0});
  long_lengths_.resize(next_long.back());
  for (Index line = 0; line < matrix.lines.size(); ++line) {
    const auto [length, hash, weight] = lines[line];
    if (length == 1)
      matrix.for_each_cell(line,
                           [&](LocalIndex at, double value) { diagonal[at] += value * value; });
    if (length < 2 || weight == 0) continue;
    if (length > longest_unrolled) long_lengths_[next_long[groups[line]]++] = length;
    Cell* cell = &cells_[next_cell[groups[line]]];
    next_cell[groups[line]] += length;
    matrix.for_each_cell(line, [&, factor = std::sqrt(weight)](LocalIndex at, double value) {
      *cell++ = {places[at], static_cast<T>(factor * value)};
    });
  }
}

template <class T>
void PackedLines<T>::add_product(const T* x, T* y, T scale) const {
  HubSums<T> hub_sums(hubs_, y);
  simd::dispatch([&](auto width) {
    using L = simd::Lanes<T, width>;
    const Cell* cell = cells_.data();
    const LocalIndex* length = long_lengths_.data();
    for (const LineCounts& counts : regions_) {
      [&]<int... Extra>(std::integer_sequence<int, Extra...>) {
        (hub_sums.in_runs(counts[2 + Extra],
                          [&](std::size_t count) {
                            cell = add_short_lines<L, 2 + Extra, ahead>(cell, count, x, y, scale);
                          }),
         ...);
      }
      (std::make_integer_sequence<int, longest_unrolled - 1>());
      hub_sums.in_runs(counts[0], [&](std::size_t count) {
        for (std::size_t line = 0; line < count; ++line, cell += *length++)
          add_long_line<L, ahead>(cell, *length, x, y, scale);
      });
    }
  });
  hub_sums.put_back();
}

template class PackedLines<float>;
template class PackedLines<double>;

}  // namespace blendspace::linalg
