#pragma once

#include <optional>

#include "linalg/panel.hpp"
#include "svd/block/packed_lines.hpp"
#include "svd/block/partitioning.hpp"
#include "svd/block/regions.hpp"

namespace blendspace::svd {

using linalg::Dense;
using linalg::lanes;
using linalg::Panel;
using linalg::PanelList;

/// G = BᵀB for a TallMatrix B, centred if that is, applied to panels without being formed.
///
/// It acts on vectors that are constant on each class of twins, and has one row for a class: its
/// members' entry times the root of their number. It has an order of its own for these, in which
/// rows that are used together lie together, and which may put them on any rank. Such a panel is
/// *placed*. A *natural* one is by class, as `Twins` has it.
template <class T>
class Gram {
 public:
  /// Collective. Partitioning the lines anew costs as much as some dozens of products, and makes
  /// every later one send less.
  explicit Gram(std::shared_ptr<const Twins> twins, bool partitions = false);
  /// Collective. Merges no twins.
  explicit Gram(const TallMatrix& matrix, bool partitions = false)
      : Gram(std::make_shared<const Twins>(matrix), partitions) {}

  const TallMatrix& matrix() const { return matrix_; }
  const std::shared_ptr<const Twins>& twins() const { return twins_; }
  /// Local. The eigenvalue of each owned class's differences, which only the first call gives.
  Buffer<double> take_differences() { return std::move(differences_); }
  /// This rank's, of a placed panel.
  std::size_t rows() const { return map_.owned.size(); }

  /// Collective.
  template <class U>
  Panel<T> placed(const Panel<U>& natural) const {
    if constexpr (std::is_same_v<T, U>) {
      return placed_exactly(natural);
    } else {
      return placed(Panel<T>(natural.begin(), natural.end()));
    }
  }
  /// Collective. From a panel over the matrix's coordinates, of which each class keeps its mean.
  template <class U>
  Panel<T> placed_means(Panel<U> whole) const {
    return placed(twins_->averaged(std::move(whole)));
  }
  /// Collective.
  Panel<T> natural(const Panel<T>& placed) const;

  /// Collective. Π `scale` (G − root) applied to `x`, with `deflated` projected out after each
  /// factor. Cost for each root: one pass over the cells, and the ghosts' rows there and back.
  Panel<T> polynomial(const Panel<T>& x, std::span<const double> roots, double scale,
                      const PanelList<T>& deflated = {});

  /// Collective. G `x`.
  Panel<T> times(const Panel<T>& x) { return polynomial(x, std::array{0.0}, 1); }

  /// Collective. Given rough leading eigenvectors, whose signs follow the graph's communities, may
  /// find better places. The rows of `panels` then move to these.
  void rearrange(const Panel<T>& guide, std::vector<Panel<T>*> panels);

  /// Local. Frees the memory that only `rearrange` needs, which then does nothing.
  void settle() { lines_.reset(); }

  /// Collective. From numbers in (−1, 1) that depend on the seed and the coordinate alone.
  Panel<T> random_panel(std::uint64_t seed) const;

 private:
  Panel<T> placed_exactly(const Panel<T>& natural) const;
  void arrange(const SparseLines<T>& lines, const Regions& regions);
  void link_ghosts(const Regions& regions, const Buffer<LocalIndex>& uses);
  void pack(const SparseLines<T>& lines, const Regions& regions, const Buffer<LocalIndex>& uses);
  void prepare_centring();
  /// If there are ghosts, `x` must be the first of `work_`.
  void apply(const Panel<T>& x, Panel<T>& y, double root, double scale);
  void add_centring(const Panel<T>& x, Panel<T>& y, double scale) const;

  std::shared_ptr<const Twins> twins_;
  const TallMatrix& matrix_;
  Buffer<double> differences_;
  /// The root of each placed row's number of members. Empty if no twins are merged.
  Buffer<double> weights_;
  IndexMap map_;
  /// The row of the panels that holds each of the map's coordinates.
  Buffer<LocalIndex> places_;
  double cohesion_ = 0;
  std::optional<parallel::Halo> from_natural_;
  std::optional<parallel::Halo> ghosts_;
  parallel::Halo::Transfer<T> transfer_;

  /// The lines that are taken while rows come from other nodes, and while sums go back to them.
  /// They touch none of those rows. On one node, all lines are `between`.
  std::optional<PackedLines<T>> while_fetching_;
  std::optional<PackedLines<T>> between_;
  std::optional<PackedLines<T>> while_returning_;
  /// The same lines with the map's coordinates, until they are settled.
  std::optional<SparseLines<T>> lines_;
  /// What the lines of one cell add to G.
  Buffer<T> diagonal_;
  /// With room for the ghosts.
  Panel<T> work_[2];
  /// Centring adds C M Cᵀ to G, where C is the first two lanes of this panel.
  Panel<T> centring_;
  Dense centring_mix_;
};

}  // namespace blendspace::svd
