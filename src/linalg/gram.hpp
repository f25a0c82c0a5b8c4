#pragma once

#include <algorithm>

#include <optional>
#include "linalg/packed_lines.hpp"
#include "linalg/panel.hpp"
#include "parallel/halo.hpp"

namespace blendspace::linalg {

/// G = BᵀB for a TallMatrix B, centred if that is, applied to panels without being formed. Panels
/// hold the owned coordinates region by region, so that rows that are used together lie together.
template <class T>
class Gram {
 public:
  /// Collective.
  explicit Gram(const TallMatrix& matrix);

  const TallMatrix& matrix() const { return matrix_; }
  std::size_t rows() const { return matrix_.coordinates.size(); }
  /// The row of the panels that holds an owned coordinate.
  std::size_t place(std::size_t coordinate) const { return places_[coordinate]; }

  /// Local. A panel whose rows are in the coordinates' own order, with its rows at their places.
  template <class U>
  Panel<T> placed(const Panel<U>& natural) const {
    Panel<T> panel(natural.size());
    for (std::size_t i = 0; i < rows(); ++i)
      std::copy_n(&natural[i * lanes], lanes, &panel[place(i) * lanes]);
    return panel;
  }
  /// Local. The reverse.
  Panel<T> natural(const Panel<T>& placed) const {
    Panel<T> panel(placed.size());
    for (std::size_t i = 0; i < rows(); ++i)
      std::copy_n(&placed[place(i) * lanes], lanes, &panel[i * lanes]);
    return panel;
  }

  /// Collective. Π `scale` (G − root) applied to `x`, with `deflated` projected out after each
  /// factor. Cost for each root: one pass over the cells, and the ghosts' rows there and back.
  Panel<T> polynomial(const Panel<T>& x, std::span<const double> roots, double scale,
                      const PanelList<T>& deflated = {});

  /// Collective. Given rough leading eigenvectors, whose signs follow the graph's communities, may
  /// find better places. The rows of `panels` then move to these.
  void rearrange(const Panel<T>& guide, const std::vector<Panel<T>*>& panels);

  /// Local. Numbers in (−1, 1) that depend on the seed and the coordinate alone.
  Panel<T> random_panel(std::uint64_t seed) const;

 private:
  void arrange(const Regions& regions);
  void prepare_centring();
  void fetch_ghosts(Panel<T>& x);
  void apply(Panel<T>& x, Panel<T>& y, double root, double scale);
  void add_centring(const Panel<T>& x, Panel<T>& y, double scale) const;

  const TallMatrix& matrix_;
  Buffer<LocalIndex> places_;
  double cohesion_ = 0;
  std::optional<PackedLines<T>> lines_;
  Buffer<T> diagonal_;
  /// Between the ghosts' rows and their owners'.
  std::optional<parallel::Halo> halo_;
  Buffer<T> parcel_;
  /// With room for the ghosts.
  Panel<T> work_[2];
  /// Centring adds C M Cᵀ to G, where C is the first two lanes of this panel.
  Panel<T> centring_;
  Dense centring_mix_;
};

}  // namespace blendspace::linalg
