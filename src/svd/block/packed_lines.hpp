#pragma once

#include <array>
#include <functional>

#include "svd/block/lines.hpp"

namespace blendspace::svd {

/// A row of a *bundle*: a long leader and its two longest followers, which then share each load and
/// store. A line that lacks the row has 0.
template <class T>
struct BundleRow {
  static constexpr int lines = 3;
  LocalIndex at;
  T values[lines];
};

/// Some of this rank's lines, laid out for the product with BᵀB. Short ones are grouped by length,
/// so that no branch is missed.
template <class T>
class PackedLines {
 public:
  /// Local. Takes the `chosen` lines, in about that order. `follows` is from `find_followers`. Each
  /// coordinate has a row of the panels in `places`, and its cell count in `uses`.
  PackedLines(const SparseLines<T>& lines, const std::vector<bool>& follows,
              std::span<const LocalIndex> chosen, const Buffer<LocalIndex>& places,
              const Buffer<LocalIndex>& uses);

  /// Local. y += `scale` BᵀB x, in one pass that never stores B x. Calls `pause`, if there is one,
  /// every so often.
  void add_product(const T* x, T* y, T scale, const std::function<void()>& pause = {}) const;

 private:
  /// `family` is a leader and its followers. Gives `others` those that it does not bundle.
  /// `positions` is scratch, with an entry for each coordinate.
  void add_family(const SparseLines<T>& lines, std::span<const LocalIndex> family,
                  const Buffer<LocalIndex>& places, Buffer<LocalIndex>& positions,
                  std::vector<LocalIndex>& others);
  void add_batch(const SparseLines<T>& lines, std::span<const LocalIndex> batch,
                 const Buffer<LocalIndex>& places);

  static constexpr int longest_unrolled = 8;
  /// Cells are fetched this far ahead of their use.
  static constexpr int ahead = 96;

  /// By length, with the long lines at 0 and the bundles at 1.
  using LineCounts = std::array<std::size_t, longest_unrolled + 1>;

  Buffer<BundleRow<T>> bundle_rows_;
  Buffer<LocalIndex> bundle_lengths_;
  /// Batch by batch: the long lines, and then those of 2 cells, of 3, and so on.
  Buffer<Cell<T>> cells_;
  std::vector<LineCounts> batches_;
  Buffer<LocalIndex> long_lengths_;
  /// The rows that so many lines add to that one running sum would lose its digits.
  std::vector<LocalIndex> hubs_;
};

}  // namespace blendspace::svd
