#include "svd/block/lines.hpp"

#include <bit>
#include <cmath>
#include <limits>

namespace blendspace::svd {
namespace {

/// The factor by which line `b` is line `a`, or 0.
template <class T>
double proportion(std::span<const Cell<T>> a, std::span<const Cell<T>> b) {
  if (a.size() != b.size()) return 0;
  // Each of the four values in a comparison has been rounded once.
  constexpr double tolerance = 2 * std::numeric_limits<T>::epsilon();
  const double factor = static_cast<double>(b[0].value) / a[0].value;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (a[i].at != b[i].at ||
        !(std::abs(b[i].value - factor * a[i].value) <= tolerance * std::abs(b[i].value)))
      return 0;
  }
  return std::isfinite(factor * factor) ? factor : 0;
}

}  // namespace

template <class T>
SparseLines<T> condensed(const TallMatrix& matrix, Buffer<double>& diagonal) {
  diagonal.assign(matrix.local_coordinates(), 0.0);
  SparseLines<T> lines;
  lines.starts.reserve(matrix.lines.size() + 1);
  lines.cells.resize(matrix.local_cells());
  // The square of what each line is to be multiplied by.
  Buffer<double> weights;
  weights.reserve(matrix.lines.size());

  // Synonyms have the same assertions, so a third of WordNet's lines repeat another. There is one
  // slot for each hash and no probing: a pair that is missed only stays apart.
  struct Slot {
    std::uint32_t hash;
    LocalIndex line;
  };
  constexpr LocalIndex vacant = ~LocalIndex{0};
  constexpr std::size_t most_slots = 1 << 20;
  Buffer<Slot> latest(std::min(most_slots, std::bit_ceil<std::size_t>(matrix.lines.size() + 1)),
                      Slot{0, vacant});
  for (Index line = 0; line < matrix.lines.size(); ++line) {
    Cell<T>* const first = lines.cells.data() + lines.starts.back();
    Cell<T>* end = first;
    std::uint64_t whole_hash = 0;
    double last_value = 0;
    matrix.for_each_cell(line, [&](LocalIndex at, double value) {
      whole_hash = (whole_hash + at + 1) * 0x9e3779b97f4a7c15ULL;
      *end++ = {at, static_cast<T>(last_value = value)};
    });
    if (end - first == 1) diagonal[first->at] += last_value * last_value;
    if (end - first < 2) continue;
    const auto hash = static_cast<std::uint32_t>(whole_hash >> 32);
    Slot& slot = latest[hash & (latest.size() - 1)];
    if (slot.line != vacant && slot.hash == hash) {
      if (const double factor = proportion<T>(lines[slot.line], {first, end}); factor != 0) {
        weights[slot.line] += factor * factor;
        continue;
      }
    }
    slot = {hash, static_cast<LocalIndex>(lines.size())};
    lines.starts.push_back(end - lines.cells.data());
    weights.push_back(1);
  }
  lines.cells.resize(lines.starts.back());
  for (std::size_t line = 0; line < lines.size(); ++line) {
    if (weights[line] == 1) continue;
    const double factor = std::sqrt(weights[line]);
    for (std::size_t i = lines.starts[line]; i < lines.starts[line + 1]; ++i)
      lines.cells[i].value = static_cast<T>(factor * lines.cells[i].value);
  }
  return lines;
}

template SparseLines<float> condensed(const TallMatrix&, Buffer<double>&);
template SparseLines<double> condensed(const TallMatrix&, Buffer<double>&);

}  // namespace blendspace::svd
