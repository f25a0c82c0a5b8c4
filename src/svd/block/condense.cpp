#include "svd/block/condense.hpp"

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

/// Gives a matrix's lines with one cell for each class of twins that they meet.
class LineMerger {
 public:
  /// Adds to `differences` as it goes.
  LineMerger(const Twins& twins, Buffer<double>& differences)
      : twins_(twins), differences_(differences) {
    if (!twins.merges()) return;
    differences.assign(twins.local_classes(), 0.0);
    classes_.reserve(twins.local_classes());
    for (std::size_t c = 0; c < twins.local_classes(); ++c)
      classes_.push_back({1 / std::sqrt(static_cast<double>(twins.members(c))), 0});
  }

  /// Calls `visit(class, value)`.
  template <class Visit>
  void for_each_cell(Index line, Visit visit) {
    if (!twins_.merges()) return twins_.matrix.for_each_cell(line, visit);
    constexpr Index cells_ahead = 32;
    sums_.clear();
    twins_.matrix.for_each_cell(
        line, cells_ahead,
        [&](std::size_t at) { __builtin_prefetch(&classes_[twins_.class_of(at)]); },
        [&](std::size_t at, double value) {
          const auto number = static_cast<LocalIndex>(twins_.class_of(at));
          auto& [scale, place] = classes_[number];
          // A place that an earlier line has left holds another class, or none.
          if (place < sums_.size() && sums_[place].number == number) return sums_[place].add(value);
          place = sums_.size();
          sums_.push_back({number, scale, value});
        });
    for (const Sum& sum : sums_) {
      if (sum.scale < 1)
        differences_[sum.number] += sum.variance(static_cast<double>(twins_.members(sum.number)));
      visit(sum.number, sum.scale * (sum.count * sum.first + sum.deviations));
    }
  }

 private:
  struct Class {
    double scale;
    /// In `sums_`, if the present line has met it.
    std::size_t place;
  };
  /// A line's cells in one class. They are taken from the first, so that equal ones cancel exactly.
  struct Sum {
    void add(double value) {
      ++count;
      deviations += value - first;
      squares += (value - first) * (value - first);
    }
    /// Over all members, those without a cell included.
    double variance(double members) const {
      const double absent = members - count;
      const double all = deviations - absent * first;
      return (squares + absent * first * first - all * all / members) / (members - 1);
    }

    LocalIndex number;
    double scale;
    double first;
    double count = 1;
    double deviations = 0;
    double squares = 0;
  };

  const Twins& twins_;
  Buffer<double>& differences_;
  Buffer<Class> classes_;
  std::vector<Sum> sums_;
};

/// Multiplies each line by the root of its weight.
template <class T>
void apply_weights(SparseLines<T>& lines, const Buffer<double>& weights) {
  for (std::size_t line = 0; line < lines.size(); ++line) {
    if (weights[line] == 1) continue;
    const double factor = std::sqrt(weights[line]);
    for (std::size_t i = lines.starts[line]; i < lines.starts[line + 1]; ++i)
      lines.cells[i].value = static_cast<T>(factor * lines.cells[i].value);
  }
}

}  // namespace

template <class T>
Condensed<T> condensed(const Twins& twins) {
  const TallMatrix& matrix = twins.matrix;
  Condensed<T> result{.diagonal = Buffer<double>(twins.local_classes(), 0.0)};
  LineMerger merger(twins, result.differences);
  SparseLines<T>& lines = result.lines;
  lines.starts.reserve(matrix.lines.size() + 1);
  lines.cells.resize(matrix.local_cells());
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
    merger.for_each_cell(line, [&](LocalIndex at, double value) {
      whole_hash = (whole_hash + at + 1) * 0x9e3779b97f4a7c15ULL;
      *end++ = {at, static_cast<T>(last_value = value)};
    });
    if (end - first == 1) result.diagonal[first->at] += last_value * last_value;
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
  apply_weights(lines, weights);
  return result;
}

template Condensed<float> condensed(const Twins&);
template Condensed<double> condensed(const Twins&);

}  // namespace blendspace::svd
